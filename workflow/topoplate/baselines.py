"""What every result is set beside, and which classifiers meet which features."""

from collections.abc import Sequence

MAJORITY, SELECTED = "majority", "selected"
COUNTING = ("count_area", "count")  # feature sets of plates that need no topology
IMAGES = "images"  # the nuclear stain itself, as a feature set
WITH_COUNTS = "topology_with_counts"  # shows what topology adds to them
BASELINES = (*COUNTING, WITH_COUNTS, IMAGES, MAJORITY)
NETWORKS = TDA_CNN, IMAGE_CNN = "tda_cnn", "image_cnn"
MOST_FOR_EXACT_SVM = 8000  # samples; an exact kernel's cost grows with their square
SEQUENCES = ("_silhouette", "_landscape", "_signature")


def takes(classifier: str, features: str) -> bool:
    if classifier == IMAGE_CNN or features == IMAGES:
        return (classifier, features) == (IMAGE_CNN, IMAGES)
    return classifier != TDA_CNN or features.endswith(SEQUENCES)


def pairings(features: Sequence[str], classifiers: Sequence[str]) -> list[tuple[str, str]]:
    """Every feature set with every classifier that takes it. The baselines always run."""
    plain = [kind for kind in classifiers if kind not in NETWORKS] or ["logistic"]
    pairs = [(name, kind) for name in (*features, IMAGES) for kind in classifiers if takes(kind, name)]
    return pairs + [(name, kind) for name in (WITH_COUNTS, *COUNTING) for kind in plain]
