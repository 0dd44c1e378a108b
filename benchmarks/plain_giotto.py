"""Run in giotto-tda's environment: the seconds that its fastest complex takes from a file of clouds to curves."""

import sys
import time

import numpy as np
from gtda.diagrams import PersistenceLandscape, Silhouette
from gtda.homology import WeakAlphaPersistence

clouds, times = np.load(sys.argv[1]), []
for _ in range(3):
    start = time.perf_counter()
    diagrams = WeakAlphaPersistence().fit_transform(clouds)
    Silhouette(n_bins=200).fit_transform(diagrams)
    PersistenceLandscape(n_layers=5, n_bins=200).fit_transform(diagrams)
    times.append(time.perf_counter() - start)
print(np.median(times))
