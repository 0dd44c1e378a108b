"""An experiment: what a network sees, what it learns, and how it is trained."""

from dataclasses import dataclass

from topoplate.plates.channels import BRIGHTFIELD, NUCLEI, ORGANELLES, truth_role

DETAIL_SCALES = (0.75, 0.35)  # blurs, in pixels as the network sees them


def channels_per_plane(detail: bool) -> int:
    return 1 + detail * len(DETAIL_SCALES)


@dataclass(frozen=True)
class Task:
    """The settings that decide the training data. Their meaning is in config/README.md."""

    input: str
    target: str
    truth: str
    tiling: str
    size: int
    preprocessing: str
    detail: bool

    @property
    def input_roles(self) -> tuple[str, ...]:
        return (BRIGHTFIELD,) if self.input == BRIGHTFIELD else ORGANELLES

    @property
    def classes(self) -> tuple[str, ...]:
        return (NUCLEI,) if self.target == NUCLEI else ORGANELLES

    @property
    def roles(self) -> tuple[str, ...]:
        """Every role that training needs."""
        truths = (truth_role(self.truth) if name == NUCLEI else name for name in self.classes)
        return tuple(dict.fromkeys((*self.input_roles, *truths)))


@dataclass(frozen=True)
class Training:
    """The settings that decide how a network learns. "auto" follows the data and the device."""

    network: str
    encoder: str
    steps: int | str
    crop: int | str
    batch: int | str
    learning_rate: float | str
    precision: str
    epochs: int | None
    width: int
    weights: str
    loss: str
    optimiser: str
    decay: str
    augment: bool
    register: bool
    keep: str
    start_from: str | None
