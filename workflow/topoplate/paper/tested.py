"""An experiment's test fields, and words on what it learnt from."""

import pandas as pd

from topoplate.paper.material import Material
from topoplate.plates.groups import per_field
from topoplate.plates.manifest import read_used_fields
from topoplate.plates.places import FIELD
from topoplate.results import read_result


def scores_by_type(material: Material) -> pd.DataFrame:
    """Each test field's scores, with its `label`. Fields without one are left out, unless none has one."""
    places, layout = read_used_fields(material.files["fields"])
    labels = (
        per_field(places.join(layout), material.label, "classify.label")
        if material.label
        else pd.Series("", places.index)
    )
    scores = read_result(material.files["scores"]).join(labels.rename("label"), on=FIELD)
    return scores[scores["label"] != ""] if (scores["label"] != "").any() else scores.assign(label="all")


def counted(scores: pd.DataFrame) -> str:
    fields = scores.drop_duplicates(FIELD)
    by_label = fields["label"].value_counts().sort_index().items() if "label" in fields else ()
    each = ", ".join(f"{label} {count:,}" for label, count in by_label)
    return f"n = {len(fields):,} test fields in {fields['group'].nunique():,} groups" + (f" ({each})" if each else "")


def learnt_from(material: Material) -> str:
    def counts(side: str) -> str:
        return " or ".join(
            dict.fromkeys(f"{model['training'][f'{side}_images']:,}" for model in material.models().values())
        )

    return (
        f"Trained on {counts('training')} images and validated on {counts('validation')}, split by {material.group_by}."
    )
