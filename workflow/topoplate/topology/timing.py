"""What each feature set costs, from the file to its vector, if it were the only one made."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import pandas as pd

from topoplate.baselines import IMAGES
from topoplate.plates.fields import Field, each_sound
from topoplate.plates.thumbnails import thumbnail
from topoplate.topology.feature_files import GRID_SHARE
from topoplate.topology.feature_sets import COLUMNS, field_vectors
from topoplate.topology.filtrations import FILTRATIONS, field_diagrams
from topoplate.truth.calibration import Calibration
from topoplate.truth.nuclei_records import nuclei_record
from topoplate.truth.rules import TruthRule


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = time.thread_time()
    return work(), 1000 * (time.thread_time() - start)


def feature_times(fields: Sequence[Field], calibration: Calibration, rule: TruthRule) -> pd.DataFrame:
    """Median milliseconds for a field, of one core, with the file in memory."""

    def of_field(field: Field) -> dict[str, float]:
        thumbnail(field)  # so that no method pays for the disk
        truth, masking = timed(partial(nuclei_record, field, calibration, rule))
        times = {IMAGES: timed(partial(thumbnail, field))[1]}
        for name, columns in COLUMNS.items():
            needed = {column.partition("_")[0] for column in columns} & set(FILTRATIONS)
            diagrams, persistence = timed(partial(field_diagrams, truth, needed))
            vectors = partial(field_vectors, diagrams.arrays, GRID_SHARE * diagrams.facts["side"], [name])
            times[name] = masking + persistence + timed(vectors)[1]
        return times

    times = pd.DataFrame(each_sound(fields, of_field))
    return pd.DataFrame(
        {"features": times.columns, "features_ms_per_sample": times.median(), "timed_fields": len(times)}
    )
