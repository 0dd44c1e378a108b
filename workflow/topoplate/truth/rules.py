"""Which rule makes the ground truth."""

from dataclasses import dataclass

from numpy.typing import NDArray

from topoplate.plates.pixels import Mask
from topoplate.truth.thresholds import above_byte_level, brightest_share

ADAPTIVE = "adaptive"


@dataclass(frozen=True)
class TruthRule:
    name: str = ADAPTIVE
    level: int | None = None  # of fixed_level

    def published_mask(self, image: NDArray) -> Mask:
        return brightest_share(image) if self.level is None else above_byte_level(image, self.level)
