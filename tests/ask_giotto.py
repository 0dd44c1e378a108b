"""Run in giotto-tda's environment: its answers for given.npz, and our feature set made with it."""

import sys

import numpy as np
from gtda.diagrams import PersistenceLandscape, Silhouette
from gtda.homology import CubicalPersistence, VietorisRipsPersistence

sys.path.append(sys.argv[1])
from vectorise_giotto import compute_features

given = np.load("given.npz")
rips = VietorisRipsPersistence().fit_transform(given["points"][None])
landscape = PersistenceLandscape(n_layers=3).fit(rips)
names = [f"{kind}_h{dimension}" for kind in ("contour", "resize", "shape", "texture") for dimension in (0, 1)]
one_loop = dict.fromkeys(names, np.empty((0, 2))) | {"contour_h1": np.array([[0.25, 0.75]])}
features = compute_features(one_loop, 1)
np.savez(
    "answers.npz",
    rips=rips[0],
    discs=CubicalPersistence().fit_transform(given["distances"][None])[0],
    cubical=CubicalPersistence().fit_transform(given["image"][None])[0],
    grids=[landscape.samplings_[dimension] for dimension in (0, 1)],
    landscapes=landscape.transform(rips)[0],
    silhouettes=Silhouette(power=1e-12).fit_transform(rips)[0],
    features=list(features.values()),
    columns=list(features),
)
