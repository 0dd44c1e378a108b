"""Making and saving the paper's tables and figures, by their kinds."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from topoplate.exhibits import Shown, save_exhibit
from topoplate.settings import Config
from topoplate.spectra.paper_figures import all_spectra, confusion, examples, pipeline
from topoplate.spectra.paper_material import Material
from topoplate.spectra.paper_tables import best_method, best_per_fold, clusters, fixed_split, without_topology

TABLES = (best_per_fold, best_method, without_topology, clusters, fixed_split)
MAKERS: dict[str, Callable[[Material], Shown]] = {
    maker.__name__: maker for maker in (*TABLES, examples, all_spectra, pipeline, confusion)
}


def make_exhibits(material: Material, entries: Mapping[str, Config], folder: Path, simulated: bool) -> None:
    for name, entry in entries.items():
        shown = MAKERS[entry["kind"]](replace(material, name=name, entry=entry))
        save_exhibit(shown, folder / name, entry.get("title"), simulated)
        print(f"{name} is done")
