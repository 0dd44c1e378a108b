"""The spectra in one instrument file, by its type."""

from contextlib import closing
from pathlib import Path

import jcamp
import numpy as np
from renishawWiRE import WDFReader
from spc_io import SPC

from topoplate.errors import UserError
from topoplate.spectra.text_exports import BadSpectrumError, Spectrum, spectra_in_text
from topoplate.tables.cells import check_size, file_text

UNREAD = (".spa", ".spg", ".map", ".l6s", ".l6m", ".ngs", ".ngc", ".wip", ".wid")  # vendors' closed formats


class WholeWDFReader(WDFReader):
    def _WDFReader__locate_single_block(self, position: int) -> tuple[str, int, int]:
        """The reader would loop for ever on the zeros of a half-copied file."""
        block = super()._WDFReader__locate_single_block(position)
        if block[2] <= 0:
            raise EOFError
        return block


def require_shift(unit: object, is_shift: bool) -> None:
    if not is_shift:
        raise BadSpectrumError(f"its axis is in {unit}: export it as Raman shift")


def read_wdf(path: Path) -> list[Spectrum]:
    with closing(WholeWDFReader(path)) as file:
        require_shift(file.xlist_unit, file.xlist_unit.name == "RamanShift")
        return [(file.xdata, row) for row in file.spectra.reshape(-1, len(file.xdata))]


def read_spc(path: Path) -> list[Spectrum]:
    with path.open("rb") as stream:
        file = SPC.from_bytes_io(stream)
    require_shift(file.xtype, file.xtype in ("XARB", "XWAVEN", "XRAMANS"))
    return [(part.xarray, part.yarray) for part in file]


def read_jcamp(path: Path) -> list[Spectrum]:
    file = jcamp.readfile(str(path))
    blocks = [block for block in file.get("children", [file]) if len(block["y"])]
    for block in blocks:
        require_shift(unit := str(block.get("xunits", "1/cm")).lower(), "meter" not in unit and unit != "nm")
        if not len(block["x"]) == len(block["y"]) == block.get("npoints", len(block["y"])):
            raise BadSpectrumError("truncated: it does not hold as many points as it states")
    return [(block["x"], block["y"]) for block in blocks]


def read_text(path: Path) -> list[Spectrum]:
    if path.suffix.lower() in UNREAD or (text := file_text(path)) is None:
        raise BadSpectrumError("its format cannot be read: export it as text, .spc or JCAMP-DX")
    return spectra_in_text(text)


READERS = {".wdf": read_wdf, ".spc": read_spc} | dict.fromkeys((".jdx", ".dx", ".jcm", ".jcamp"), read_jcamp)


def read_instrument_file(path: Path) -> list[Spectrum]:
    if not path.is_file():
        raise BadSpectrumError(
            "a folder: list each of its files" if path.is_dir() else "missing: there is no such file"
        )
    try:
        check_size(path, path.stat().st_size)
        spectra = READERS.get(path.suffix.lower(), read_text)(path)
    except (BadSpectrumError, UserError, PermissionError) as error:
        raise BadSpectrumError(str(error)) from None
    except Exception as error:  # readers fail in many ways
        if isinstance(error, OSError) and error.errno:
            raise
        raise BadSpectrumError(f"unreadable, perhaps truncated: {error}") from None
    if not spectra:
        raise BadSpectrumError("it holds no spectrum")
    return [(np.asarray(axis, float), np.asarray(counts, float)) for axis, counts in spectra]
