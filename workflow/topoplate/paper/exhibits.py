"""Making and saving one table or figure, by its kind."""

from collections.abc import Callable
from pathlib import Path

from topoplate.exhibits import Shown, save_exhibit
from topoplate.paper.classifiers import accuracies, times
from topoplate.paper.ious import iou_example, ious, ious_by_type, predictions_by_type
from topoplate.paper.losses import last_losses, losses, losses_by_type
from topoplate.paper.material import Material
from topoplate.paper.pictures import channels, inputs_and_truths, point_clouds, stains
from topoplate.paper.rings import ring_diagrams, ring_landscapes
from topoplate.paper.three_points import barcode, complexes

MAKERS: dict[str, Callable[[Material], Shown]] = {
    maker.__name__: maker
    for maker in (
        *(stains, last_losses, ious_by_type, accuracies, times),
        *(complexes, barcode, ring_diagrams, ring_landscapes, iou_example),
        *(channels, inputs_and_truths, point_clouds, losses, predictions_by_type, losses_by_type, ious),
    )
}


def make_exhibit(material: Material, stem: Path) -> None:
    shown = MAKERS[material.entry["kind"]](material)
    save_exhibit(shown, stem, material.entry.get("title"), material.simulated)
