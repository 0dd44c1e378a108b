"""Which fields each source gives nuclei for, and which of those are benchmarked or tested for effects."""

from typing import Any

import pandas as pd

from topoplate.effects.wells import Contrast, comparable_fields, conditions_of
from topoplate.errors import UserError, listed
from topoplate.planning.benchmarks import Labelled, choose_benchmarks
from topoplate.planning.chunks import digest, hashed
from topoplate.planning.cohort import Cohort
from topoplate.planning.experiments import why_untrainable
from topoplate.planning.splits import TRAIN, VALIDATION
from topoplate.plates.channels import BRIGHTFIELD, STAIN
from topoplate.plates.groups import among_wells, groups_of


class Screen:
    """A network does better on what it has learnt from, so such fields are in no score and no test."""

    def __init__(self, cohort: Cohort, sides: pd.Series | None) -> None:
        """`sides` are those of the experiment "brightfield", if there is one."""
        self.listing, self.notes = cohort.folder / "screen.csv", cohort.notes
        none = pd.Series(False, cohort.fields.index)
        self.fields = {STAIN: cohort.with_truth(cohort.config["truth"]["rule"]), BRIGHTFIELD: none}
        self.learnt = none
        own = cohort.experiments.get(BRIGHTFIELD)
        if (
            own
            and sides is not None
            and own.task.input == BRIGHTFIELD
            and (cohort.saved or not why_untrainable(sides, ""))
        ):
            self.fields[BRIGHTFIELD] = cohort.predictable(BRIGHTFIELD)
            self.learnt = among_wells(cohort.fields, cohort.fields[sides.isin([TRAIN, VALIDATION])])
            if own.earlier:
                self.learnt |= own.earlier.learnt(cohort.fields)
        self.sources = [source for source, fields in self.fields.items() if fields.any()]
        self.main_source = cohort.leading_source(self.fields[BRIGHTFIELD])
        self.effects_source = cohort.config["effects"].get("source", self.main_source)
        self.has_trust = bool((self.fields[STAIN] & self.fields[BRIGHTFIELD] & ~self.learnt).any())
        self.benchmarked: dict[str, pd.Series] = {}
        self.why_unclassified = self.check_labels(cohort)
        self.contrast = self.check_effects(cohort)

    def check_labels(self, cohort: Cohort) -> str:
        """Note what the labels lack. Returns why nothing can be classified, or "" if something can."""
        if not (name := cohort.config["classify"].get("label")):
            return (
                "Classifying needs labels. Fill in a plate map, name it as plates.layout, "
                "and name one of its columns as classify.label."
            )
        labels = cohort.column(name, "classify.label")
        if cohort.awaits_labels(labels):
            self.benchmarked = {STAIN: self.fields[STAIN]}
            return ""
        labelled = Labelled(labels, cohort.fields["group"], name, cohort.config["split"]["group_by"])
        self.benchmarked, notes = choose_benchmarks(
            labelled, self.fields, cohort.whole_groups(self.learnt), self.main_source
        )
        self.notes += labelled.gaps(cohort.fields) + notes
        return "" if self.benchmarked else notes[0]

    @property
    def for_effects(self) -> pd.Series:
        return self.fields[STAIN] if self.effects_source == STAIN else self.fields[BRIGHTFIELD] & ~self.learnt

    def check_effects(self, cohort: Cohort) -> dict[str, Any] | None:
        """The arguments of a `Contrast`, if effects are asked for."""
        settings, label = cohort.config["effects"], cohort.config["classify"].get("label")
        if not (control := settings.get("control")):
            if "condition" in settings:
                raise UserError("config: effects.condition needs effects.control, such as {compound: [DMSO]}.")
            return None
        described = [name for name in control if name.casefold() not in ("plate", "well", "field", "timepoint")]
        if not (columns := settings.get("condition") or described or list(filter(None, [label]))):
            raise UserError("config: effects.control names only places, so name a layout column as effects.condition.")
        contrast = {"control": control, "condition": columns}
        contrast["plates"] = {plate: sorted(names) for plate, names in cohort.inventory.plates.items()}
        if cohort.awaits_labels(cohort.column(columns[0], "effects.condition")):
            return contrast
        if not self.fields[self.effects_source].any():
            raise UserError(
                f"Effects are to be read from the source {self.effects_source}, but no field has nuclei from it."
            )
        fields = cohort.described_fields
        tested = comparable_fields(fields, self.for_effects, Contrast(**contrast))
        if lost := sorted(set(groups_of(fields, "plate")) - set(tested["plate"])):
            self.notes.append(
                f"Effects leaves out these plates, which have no control to compare with: {listed(lost)}."
            )
        conditions = conditions_of(fields, columns)[~cohort.matching(control, "effects.control")]
        if lost := sorted(set(conditions) - set(tested["condition"]) - {""}):
            self.notes.append(
                "These conditions are not tested for an effect, since none of their wells has nuclei, a control on its "
                f"plate, and no part in training the network: {listed(lost)}."
            )
        return contrast

    def table(self) -> pd.DataFrame:
        uses = {"learnt": self.learnt, "effects": self.for_effects}
        return pd.DataFrame(uses | self.benchmarked)

    def part(self, *columns: str) -> dict[str, str]:
        """For a job that reads these columns of the listing."""
        return {"listing": str(self.listing), "digest": digest(hashed(self.table()[list(columns)].reset_index()))}
