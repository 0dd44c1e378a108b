"""The benchmark of plates, for one source of nuclei."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from topoplate.baselines import BASELINES
from topoplate.classification.candidates import FeatureSet
from topoplate.classification.outcomes import Outcomes
from topoplate.classification.trial import Trial
from topoplate.plates.places import PLACES
from topoplate.plates.thumbnails import SIDE
from topoplate.results import read_result
from topoplate.stores import Record, by_plate, used_records
from topoplate.topology.feature_files import read_features, read_metadata


class PlateTrial:
    """The fields of a feature file that have a fold. All feature files of a source have the same rows."""

    def __init__(self, feature_file: str, folds_file: str, source: str, seed: int) -> None:
        folds = read_result(folds_file)
        fields = read_metadata(feature_file)[PLACES].merge(folds[folds[source]], "left", on=PLACES)
        self.source, self.rows = source, fields["fold"].notna().to_numpy()
        fields = fields[self.rows].reset_index(drop=True)
        self.places = fields[PLACES]
        self.trial = Trial(fields["label"], fields["group"], fields["fold"].to_numpy(int), seed)

    def features(self, name: str, path: str) -> FeatureSet:
        return FeatureSet(lambda: read_features(path)[self.rows], baseline=name in BASELINES)

    def records(self, stores: Sequence[str], used: pd.DataFrame) -> Iterator[tuple[int, Record]]:
        """Each with its sample's number. `used` gives the place of each field in use, by plate id and key."""
        numbered = self.places.reset_index(names="row").set_index(PLACES)
        rows = used.join(numbered, on=PLACES, how="inner")["row"].to_dict()
        return ((rows[plate, record.key], record) for plate, record in used_records(by_plate(stores), rows))

    def images(self, thumbnails: Sequence[str], used: pd.DataFrame) -> FeatureSet:
        def load() -> NDArray:
            pixels = np.zeros((len(self.places), SIDE**2), np.uint8)
            for row, record in self.records(thumbnails, used):
                pixels[row] = record.arrays["stain"][:].ravel()
            return pixels

        return FeatureSet(load, baseline=True)

    def predictions(self, outcomes: Outcomes) -> pd.DataFrame:
        return self.trial.predictions(outcomes, source=self.source, about=self.places).reset_index(drop=True)
