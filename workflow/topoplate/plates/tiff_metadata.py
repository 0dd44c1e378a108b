"""What a TIFF's header says of its channel and pixel size.

Plain resolution tags are not trusted: they mostly hold 72 dpi, or the size of the camera's pixels.
"""

import struct
from dataclasses import dataclass
from xml.etree import ElementTree

MICROMETRES = {"um": 1.0, "µm": 1.0, "μm": 1.0, "\\u00b5m": 1.0, "micron": 1.0, "microns": 1.0, "micrometer": 1.0}
MICROMETRES |= {"nm": 1e-3, "nanometer": 1e-3, "mm": 1e3, "millimeter": 1e3, "m": 1e6, "meter": 1e6}


@dataclass(frozen=True)
class Header:
    channel: str = ""
    pixel_size_um: float | None = None


def in_micrometres(size: object, unit: object) -> float | None:
    factor = MICROMETRES.get(str(unit).lower())
    return round(float(str(size)) * factor, 6) or None if size and factor else None


def read_header(path: str) -> Header:
    """A damaged file says nothing here; it is reported when its pixels are checked. A failing disk raises."""
    import tifffile  # most runs can be planned without it

    try:
        with tifffile.TiffFile(path) as tiff:
            if tiff.is_metaseries:
                plane = tiff.metaseries_metadata["PlaneInfo"]
                size = plane.get("spatial-calibration-state") and plane.get("spatial-calibration-x")
                name = plane.get("_IllumSetting_") or plane.get("image-name", "")
                return Header(str(name), in_micrometres(size, plane.get("spatial-calibration-units")))
            if tiff.is_stk:
                stk = tiff.stk_metadata
                size = stk.get("SpatialCalibration") and stk.get("XCalibration")
                return Header(stk.get("Name", ""), in_micrometres(size, stk.get("CalibrationUnits")))
            if tiff.is_ome and (pixels := ElementTree.fromstring(tiff.ome_metadata).find(".//{*}Pixels")) is not None:
                return Header("", in_micrometres(pixels.get("PhysicalSizeX"), pixels.get("PhysicalSizeXUnit", "um")))
            if tiff.is_imagej:
                return Header("", in_micrometres(1 / tiff.pages[0].resolution[0], tiff.imagej_metadata.get("unit")))
    except (IsADirectoryError, ValueError, LookupError, ArithmeticError, struct.error, ElementTree.ParseError):
        pass
    return Header()
