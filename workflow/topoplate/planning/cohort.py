"""A study's fields and what is known of them: their channels, layout, groups and split."""

from collections.abc import Collection
from functools import cached_property
from pathlib import Path

import pandas as pd

from topoplate.errors import UserError, listed
from topoplate.lots import lot
from topoplate.planning.experiments import experiments_in, fits, having
from topoplate.planning.inventory import Inventory, channels_found
from topoplate.planning.sources import Source
from topoplate.planning.splits import split_groups
from topoplate.plates.channels import BRIGHTFIELD, NUCLEI, ORGANELLES, OUTLINES, STAIN, truth_role
from topoplate.plates.groups import groups_of, per_field
from topoplate.plates.matching import matching
from topoplate.plates.places import FIELD, PLACES
from topoplate.plates.roles import missing_role
from topoplate.settings import Config

LEAST_STAINED_SHARE = 0.9


class Cohort:
    def __init__(self, config: Config, inventory: Inventory) -> None:
        self.config, self.inventory = config, inventory
        self.source = Source.of(config)
        self.simulated = self.source.kind == "simulated"
        self.folder = Path(config["results"], "work", "plan")
        self.notes = list(inventory.notes)
        self.images = inventory.images
        described = inventory.described()
        self.images["group"] = groups_of(described, config["split"]["group_by"])
        if label := config["classify"].get("label"):
            per_field(described, label, "classify.label")  # refuses a field whose images differ in it

        fields = self.images.drop_duplicates(FIELD)
        tested = config["split"].get("test")
        is_test = matching(described.loc[fields.index], tested, inventory.plates, "split.test") if tested else None
        shares = config["split"]["test_share"], config["split"]["validation_share"]
        self.fields = fields.set_index(FIELD)[[*PLACES, "chunk", "group"]]
        self.counts = self.images.groupby([*FIELD, "channel"]).size().unstack(fill_value=0).loc[self.fields.index]
        # Groups that no network could learn from must not stand in for a whole side.
        self.experiments = experiments_in(config)
        rules = {config["truth"]["rule"], *(own.task.truth for own in self.experiments.values())}
        if OUTLINES in rules and OUTLINES not in self.counts:
            raise UserError('config: the rule "outlines" needs your label images. Name them as truth.outlines.')
        groups = fields["group"].where(self.with_truth(OUTLINES if OUTLINES in rules else "").to_numpy(), "")
        self.fields["split"] = split_groups(groups, config["seed"], *shares, is_test).to_numpy()
        self.images = self.images.join(self.fields["split"], on=FIELD)
        self.saved = self.experiments[BRIGHTFIELD].earlier if "model" in config["predict"] else None

    def awaits_labels(self, column: pd.Series) -> bool:
        """A public data set may bring them with its download."""
        return self.source.kind == "public" and not column.any()

    @cached_property
    def described_fields(self) -> pd.DataFrame:
        """Where each field is, and what the layout says of it. A sheet may say it of only one of a field's images."""
        layout = self.inventory.layout
        told = layout.where(layout != "").groupby([self.images[key] for key in FIELD]).first().fillna("")
        return self.fields[PLACES].join(told)

    @cached_property
    def lots(self) -> pd.Series:
        return pd.Series(
            [lot("/".join(field), self.config["seed"], "limit") for field in self.fields.index], self.fields.index
        )

    def column(self, name: str, setting: str) -> pd.Series:
        return per_field(self.described_fields, name, setting)

    def matching(self, wanted: dict[str, list[str]], setting: str) -> pd.Series:
        return matching(self.described_fields, wanted, self.inventory.plates, setting)

    def having(self, roles: Collection[str]) -> pd.Series:
        return having(self.counts, roles)

    def with_truth(self, rule: str) -> pd.Series:
        return self.having([truth_role(rule)])

    def require(self, roles: Collection[str], needed_by: str) -> None:
        for role in roles:
            if role not in self.counts:
                if role == NUCLEI and set(self.counts) == {BRIGHTFIELD}:
                    raise UserError(
                        f"{needed_by} needs a nuclear stain in some wells, and these plates have only brightfield. To "
                        "find nuclei with a trained network, set predict.model; to use your own masks, truth.outlines."
                    )
                raise missing_role(role, channels_found(self.images), needed_by)
        if not self.having(roles).any():
            raise UserError(f"{needed_by} needs fields that have all of {listed(roles)}, and there are none.")

    def predictable(self, experiment: str) -> pd.Series:
        task = self.experiments[experiment].task
        if not self.saved:
            return fits(self.counts, task.input_roles, task.roles)
        files = self.counts[BRIGHTFIELD]
        exact = files == self.saved.planes
        return exact | (files == 1) & ~exact.groupby("plate_id").transform("any")  # one file may hold a whole stack

    def leading_source(self, from_brightfield: pd.Series) -> str:
        """The stain, unless many of the fields that brightfield gives nuclei for are bare."""
        stained = self.with_truth(self.config["truth"]["rule"])
        return STAIN if stained.sum() >= LEAST_STAINED_SHARE * from_brightfield.sum() else BRIGHTFIELD

    def whole_groups(self, fields: pd.Series) -> pd.Series:
        groups = self.fields["group"]
        return fields | groups.isin(set(groups[fields]) - {""})

    @cached_property
    def channel_names(self) -> dict[str, tuple[str, int]]:
        """What the files call each role, and how many images it has."""
        images = self.images[self.images["channel"] != OUTLINES].drop_duplicates(["channel", "name", "alias"])
        return {
            role: (listed(channels_found(own)), int(self.counts[role].sum())) for role, own in images.groupby("channel")
        }

    @cached_property
    def names_in_order(self) -> dict[str, list[str]]:
        """For each role, the files' names for its planes on the first plate that has it."""
        planes = self.images.drop_duplicates(["plate", "channel", "name"]).groupby("channel")
        return {role: list(own["name"][own["plate"] == own["plate"].iloc[0]]) for role, own in planes}

    def channels(self) -> list[str]:
        return [
            f"{role} = {name}" if role in (*ORGANELLES, BRIGHTFIELD) else f"{name}, no role"
            for role, (name, _) in self.channel_names.items()
        ]
