"""The feature sets and classifiers that are tried, by name."""

from topoplate.settings import Config

DIMENSIONS = ("h0", "h1", "fused", "concat")
WITHOUT_TOPOLOGY = ("spectrum", "slope")
VECTORISERS = {
    "small": ["image_10_10", "landscape_25", "silhouette_25", "betti_25"],
    "paper": [
        *(f"image_{side}_{bandwidth}" for bandwidth in (0.1, 1, 10) for side in (5, 10, 25)),
        *(f"{kind}_{points}" for kind in ("landscape", "silhouette", "betti") for points in (25, 50, 75, 100)),
    ],
}
# The paper's classifiers, with the values of their one setting.
PAPER_CLASSIFIERS: dict[str, dict[str, tuple[float, ...]]] = {
    "small": {"svc": (1, 10), "ridge": (1,)},
    "paper": {"svc": (1, 2, 3, 5, 10, 20), "forest": (100,), "ridge": (1,)},
}


def rips_sets(grid: str, dimensions: tuple[str, ...] = DIMENSIONS) -> list[str]:
    return [f"rips_{vectoriser}_{own}" for own in dimensions for vectoriser in VECTORISERS[grid]]


def tried_features(settings: Config) -> list[str]:
    return list(dict.fromkeys(settings["features"] + (rips_sets("paper") if settings["grid"] == "paper" else [])))


def families(names: list[str]) -> dict[str, list[str]]:
    return {
        "topology": [name for name in names if name not in WITHOUT_TOPOLOGY],
        "no_topology": [name for name in names if name in WITHOUT_TOPOLOGY],
    }
