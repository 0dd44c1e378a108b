"""The tables and figures that a config asks for, and what each is made from."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from topoplate.baselines import COUNTING, pairings
from topoplate.errors import UserError, did_you_mean, listed
from topoplate.planning.plan import Plan
from topoplate.plates.channels import BRIGHTFIELD, NUCLEI, ORGANELLES
from topoplate.settings import Config

SPARES = 4  # fields offered for each picture, in case one is bad or empty


@dataclass(frozen=True)
class Kind:
    form: str  # table or figure
    required: str = ""  # keys of its entry
    optional: str = ""
    needs: str = ""  # results; with none, it is mathematics and no data enter it


KINDS = {
    "stains": Kind("table", "names", needs="channels"),
    "last_losses": Kind("table", "experiments", needs="models"),
    "ious_by_type": Kind("table", "experiment", needs="models scores fields"),
    "accuracies": Kind("table", "features classifiers", needs="outcomes"),
    "times": Kind("table", "features classifiers", needs="outcomes times"),
    "complexes": Kind("figure", "points"),
    "barcode": Kind("figure", "points"),
    "ring_diagrams": Kind("figure", "inner_radii count"),
    "ring_landscapes": Kind("figure", "inner_radii count"),
    "iou_example": Kind("figure", "truth prediction"),
    "channels": Kind("figure", optional="where", needs="pictures"),
    "inputs_and_truths": Kind("figure", "experiment", "where", "pictures truths"),
    "point_clouds": Kind("figure", optional="where", needs="pictures truths"),
    "losses": Kind("figure", "experiments", needs="models"),
    "predictions_by_type": Kind("figure", "experiment", needs="models scores fields held_out"),
    "losses_by_type": Kind("figure", "experiment", needs="models scores fields"),
    "ious": Kind("figure", "experiment", "where", "models scores held_out"),
}


class Exhibit:
    def __init__(self, name: str, entry: Config, plan: Plan) -> None:
        self.entry, self.plan, self.setting = entry, plan, f"paper.plates.{name}"
        self.kind = KINDS[entry["kind"]]
        self.needs = set(self.kind.needs.split())
        self.experiments = entry.get("experiments", [entry["experiment"]] if "experiment" in entry else [])
        self.check(name)
        self.pairs = self.paired() if "outcomes" in self.needs else []

    def refuse(self, problem: str) -> None:
        raise UserError(f"config: {self.setting} {problem}")

    def check(self, name: str) -> None:
        kind, required = self.entry["kind"], self.kind.required.split()
        if not name.startswith(f"{self.kind.form}_"):
            self.refuse(f'is of kind {kind}, which is a {self.kind.form}, so its name must start "{self.kind.form}_".')
        if lacking := [key for key in required if key not in self.entry]:
            self.refuse(f"is of kind {kind}, which needs: {listed(lacking)}.")
        if idle := set(self.entry) - {"kind", "title", *required, *self.kind.optional.split()}:
            self.refuse(f"is of kind {kind}, which has no use for: {listed(sorted(idle))}.")
        for experiment in self.experiments:
            if experiment not in (known := self.plan.experiments):
                self.refuse(
                    f'names "{experiment}", but the experiments are: {listed(known)}.{did_you_mean(experiment, known)}'
                )
        truth, prediction = ([len(row) for row in self.entry.get(key, ())] for key in ("truth", "prediction"))
        if truth != prediction or len(set(truth)) > 1:
            self.refuse("needs a truth and a prediction of one size, with rows of one length.")

    def paired(self) -> list[tuple[str, str]]:
        """Its feature sets with its classifiers, and the counting baselines that its caption quotes."""
        run = pairings(self.plan.config["classify"]["features"], self.plan.config["classify"]["classifiers"])
        pairs = [
            (name, kind) for name in self.entry["features"] for kind in self.entry["classifiers"] if (name, kind) in run
        ]
        for key, found in (("features", dict(pairs)), ("classifiers", {kind for _, kind in pairs})):
            if lacking := [name for name in self.entry[key] if name not in found]:
                self.refuse(f"names {listed(lacking)}, which classify.{key} lacks or which nothing else in it takes.")
        return pairs + [pair for pair in run if pair[0] in COUNTING and pair not in pairs]

    def roles(self) -> list[str]:
        """The channels that its pictures show."""
        if self.entry["kind"] == "point_clouds":
            return [NUCLEI]
        needed = self.plan.experiments[self.experiments[0]].task.roles if self.experiments else ()
        return [role for role in (*ORGANELLES, BRIGHTFIELD) if role in needed or role in self.plan.counts]

    def pictured(self) -> dict[str, pd.Series]:
        """Fields of one chunk to choose a picture from: for each label if it compares them, else just once."""
        plan, label = self.plan, self.plan.config["classify"].get("label")
        plan.require(self.roles(), self.setting)
        fields = plan.having(self.roles())
        if wanted := self.entry.get("where"):
            fields &= plan.matching(wanted, f"{self.setting}.where")
        if not fields.any():
            self.refuse(f"finds no field that has all of {listed(self.roles())}.")
        kinds = plan.column(label, "classify.label") if label else pd.Series("", fields.index)
        fields &= (kinds != "") | (kinds[fields] == "").all()
        offered = {}
        for kind in sorted(kinds[fields].unique())[: 6 if self.experiments else 1]:
            own = plan.fields[fields & (kinds == kind)].reset_index()
            first = own[(own[["plate_id", "chunk"]] == own[["plate_id", "chunk"]].iloc[0]).all(axis=1)][:SPARES]
            offered[kind] = pd.Series(fields.index.isin(first.set_index(["plate_id", "key"]).index), fields.index)
        return offered

    def facts(self) -> dict[str, Any]:
        """What its job is told. A change here, and only here, remakes it."""
        plan, config = self.plan, self.plan.config
        facts = {"entry": self.entry, "seed": config["seed"], "simulated": plan.simulated and bool(self.needs)}
        facts["tasks"] = {name: plan.experiments[name].settings("task") for name in self.experiments}
        if self.needs:
            facts |= {"label": config["classify"].get("label"), "group_by": config["split"]["group_by"]}
        if "channels" in self.needs:
            facts["channels"] = plan.channel_names
        if "pictures" in self.needs:
            facts["truth_rule"] = config["truth"]["rule"]
            facts["pictures"] = {
                kind: plan.job(*plan.chunks(fields)[0], self.roles(), fields)
                for kind, fields in self.pictured().items()
            }
        if "held_out" in self.needs:
            tested = plan.tested(self.experiments[0])
            facts["listings"] = plan.listings(tested)
            if wanted := self.entry.get("where"):
                facts["only"] = list(tested.index[tested & plan.matching(wanted, f"{self.setting}.where")])
                if not facts["only"]:
                    self.refuse("has a where that no test field meets.")
        return facts | {"pairs": self.pairs}


def exhibits_in(plan: Plan) -> dict[str, Exhibit]:
    return {name: Exhibit(name, entry, plan) for name, entry in plan.config["paper"]["plates"].items()}
