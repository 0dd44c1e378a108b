"""Which sources can be classified, and on which fields."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from topoplate.errors import listed
from topoplate.plates.channels import BRIGHTFIELD, STAIN


@dataclass(frozen=True)
class Labelled:
    """The label and the group of each field."""

    labels: pd.Series
    groups: pd.Series
    name: str
    group_by: str

    def group_counts(self, fields: pd.Series) -> pd.Series:
        return self.groups[fields & (self.labels != "") & (self.groups != "")].groupby(self.labels).nunique()

    def learnable(self, fields: pd.Series) -> set[str]:
        counts = self.group_counts(fields)
        return set(counts.index[counts > 1])

    def shortfall(self, fields: pd.Series) -> str:
        found = listed(f"{label} ({count})" for label, count in self.group_counts(fields).items())
        return (
            "that takes two labels with two groups or more each, so that one can be held out. "
            f'The values of "{self.name}", with their groups by {self.group_by}, are: {found}.'
        )

    def gaps(self, places: pd.DataFrame) -> list[str]:
        wells = (self.labels != "").groupby([places["plate"], places["well"]]).any()
        if wells.all() or not wells.any():
            return []
        bare = [plate for plate, own in wells.groupby(level=0) if not own.any()]
        whole = f" No well of these plates has one: {listed(bare)}." if bare else ""
        return [f'Not classified, for want of a "{self.name}": {(~wells).sum()} of {len(wells)} wells.{whole}']


def choose_benchmarks(
    labelled: Labelled, fields: Mapping[str, pd.Series], learnt: pd.Series, leader: str
) -> tuple[dict[str, pd.Series], list[str]]:
    """Both sources without the `learnt` groups, if that costs no label. Else the leading one alone, with a note."""
    if not any(own.any() for own in fields.values()):
        return {}, ["Nothing is classified: no channel gives nuclei. Name the stain as plates.channels.nuclei."]
    unseen = {source: own & ~learnt for source, own in fields.items()}
    alone = {STAIN: fields[STAIN], BRIGHTFIELD: unseen[BRIGHTFIELD]}
    able = [source for source in (leader, *alone) if len(labelled.learnable(alone[source])) > 1]
    if not able:
        return {}, [f"Nothing is classified: {labelled.shortfall(alone[leader])}"]
    first, (other,) = able[0], alone.keys() - {able[0]}
    if not fields[other].any():
        return {first: alone[first]}, []
    wanted = labelled.learnable(alone[first])
    if lost := wanted - (labelled.learnable(unseen[STAIN]) & labelled.learnable(unseen[BRIGHTFIELD])):
        note = (
            f"The source {other} is not classified: without the groups that the network learnt from, these labels "
            f"would have fewer than two in it: {listed(sorted(lost))}."
        )
        return {first: alone[first]}, [note]
    return unseen, []
