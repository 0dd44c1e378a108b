"""What the simulated plates, movies and spot images hold, and what their files are called. No pixels."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from topoplate.plates.wells import FORMATS, position, well_at

CELL_TYPES = ("astrocyte", "microglia", "neuron")
PIXEL_SIZE_UM = 0.9
CHANNELS = {
    "nuclei": "UV - DAPI",
    "mitochondria": "Red - Cy5",
    "er": "Blue - FITC",
    "actin": "Green - dsRed",
    "brightfield": "TL-Brightfield - dsRed",
}


@dataclass(frozen=True)
class Design:
    plates: int
    wells_per_type: int
    fields: int
    size: int
    seed: int
    lines: Sequence[str] = ()  # names that the plates take in turn

    def plate_names(self) -> list[str]:
        return [f"simulated_{number}" for number in range(1, self.plates + 1)]

    def wells(self, plate: str) -> dict[str, str]:
        """Each well's cell type, in a random arrangement. One well is left empty, with no type."""
        contents = [*CELL_TYPES * self.wells_per_type, ""]
        random = Random(f"{self.seed} {plate}")
        contents.sort(key=lambda _: random.random())
        columns = FORMATS[96][1] if len(contents) <= 96 else FORMATS[384][1]
        return {well_at(n // columns + 1, n % columns + 1): content for n, content in enumerate(contents)}

    def layout(self, plate: str) -> dict[str, dict[str, str]]:
        """The plate map, by well."""
        line = {"line": self.lines[self.plate_names().index(plate) % len(self.lines)]} if self.lines else {}
        return {well: {"cell_type": cell_type} | line for well, cell_type in self.wells(plate).items()}

    def bytes_needed(self) -> int:
        return (
            self.plates * (len(CELL_TYPES) * self.wells_per_type + 1) * self.fields * len(CHANNELS) * 2 * self.size**2
        )

    def field_numbers(self) -> range:
        return range(1, self.fields + 1)

    def file_names(self, plate: str) -> list[str]:
        return [
            file_name(well, n, role) for well in self.wells(plate) for n in self.field_numbers() for role in CHANNELS
        ]

    def list_image_paths(self, plate: str) -> list[str]:
        """Return what `simulate_plate` writes, relative to its output directory."""
        outline_paths = [f"outlines/{plate}/{well}_f1.tif" for well in self.wells(plate)]
        return [f"plates/{plate}/{name}" for name in self.file_names(plate)] + outline_paths


def file_name(well: str, field: int, role: str) -> str:
    """As an IN Cell Analyzer names it."""
    return f"{well[0]} - {position(well)[1]:02d}(fld {field} wv {CHANNELS[role]}).tif"


def movie_conditions(movies: int) -> dict[str, str]:
    """The simulated movies' names, each with its condition."""
    return {f"movie_{number + 1}": ("control", "arrest")[number % 2] for number in range(movies)}


def spot_designs(images: int) -> dict[str, dict[str, Any]]:
    """The simulated spot images, by name. Controls are mostly dim spots, and a treatment adds bright ones."""
    mixtures = {"control": (1, 50), "treated": (25, 25), "background": (0, 0)}
    return {
        f"{label}_{number + 1}": {"label": label, "spots": {"bright": bright, "dim": dim, "dimming": 6, "noise": 32}}
        | {"batch": f"day_{1 + number % 2}"}
        for label, (bright, dim) in mixtures.items()
        for number in range(images if dim else 2)
    }
