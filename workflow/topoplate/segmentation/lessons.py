"""Which examples a network learns from."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from statistics import median

from topoplate.errors import UserError, listed
from topoplate.stores import Record

LANDMARK_FIELDS = 12  # at most
BUSY_SHARE = 0.4  # of the detail of a usual field with nuclei; a field with more holds cells
MOST_BARE_SHARE, MOST_BARE_WELLS = 0.25, 2  # more than both are no mishap in staining


@dataclass(frozen=True)
class Lesson:
    training: list[Record]
    validation: list[Record]
    landmarks: list[Record]  # from these the channels are registered


def wells_of(examples: Iterable[Record]) -> dict[str, list[str]]:
    """By plate."""
    wells = defaultdict(set)
    for example in examples:
        wells[example.facts["plate"]].add(example.facts["well"])
    return {plate: sorted(names) for plate, names in wells.items()}


def without_bare(examples: list[Record], report: Callable[[str], None]) -> list[Record]:
    """Cells in brightfield with nothing in the stain would teach a network that cells have no nuclei."""
    least = BUSY_SHARE * median(example.facts["busyness"] for example in examples if example.facts["has_truth"])

    def is_bare(example: Record) -> bool:
        return not example.facts["has_truth"] and example.facts["busyness"] > least

    bare = list(filter(is_bare, examples))
    names = [f"{plate}/{well}" for plate, wells in wells_of(bare).items() for well in wells]
    if len(names) > MOST_BARE_WELLS and len(bare) > MOST_BARE_SHARE * len(examples):
        raise UserError(
            f"These wells show cells in brightfield but no nuclei in the stain: {listed(names)}. If they were imaged "
            "but not stained, name the stained wells, as in  plates: {stained: {well: [A01, A02]}}"
        )
    if names:
        report(f"leaving out {listed(names)}, with cells in brightfield but no nuclei in the stain")
    return [example for example in examples if not is_bare(example)]


def lesson_from(examples: list[Record], registered: bool, report: Callable[[str], None]) -> Lesson:
    if not any(example.facts["anchors"] and example.facts["split"] == "train" for example in examples):
        raise UserError(
            "No training field holds anything to learn from. Check the nuclear stain with the qc target. "
            "If only some wells are stained, name them as plates.stained."
        )
    if len(planes := {example.facts["planes"] for example in examples}) > 1:
        raise UserError(
            f"Some fields have {min(planes)} focal planes and some {max(planes)}. A network needs one number."
        )
    examples = without_bare(examples, report)
    training, validation = ([e for e in examples if e.facts["split"] == side] for side in ("train", "validation"))
    labelled = [example for example in training if example.facts["anchors"]]
    return Lesson(training, validation, spread_over(labelled, LANDMARK_FIELDS) if registered else [])


def spread_over(examples: list[Record], most: int) -> list[Record]:
    return examples[:: 1 + len(examples) // (most + 1)]
