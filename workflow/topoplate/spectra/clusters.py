"""The paper's ten ways of clustering, scored against the labels."""

import warnings

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import pdist
from sklearn import cluster
from sklearn.base import BaseEstimator
from sklearn.decomposition import PCA
from sklearn.metrics.cluster import contingency_matrix
from sklearn.mixture import GaussianMixture

MOST_COMPONENTS = 30


def clusterers(count: int, seed: int) -> dict[str, BaseEstimator]:
    """With scikit-learn's defaults. Those that take a number of clusters get that of the labels."""
    return {
        "Affinity propagation": cluster.AffinityPropagation(random_state=seed),
        "Agglomerative": cluster.AgglomerativeClustering(count),
        "BIRCH": cluster.Birch(n_clusters=count),
        "DBSCAN": cluster.DBSCAN(),
        "K-means": cluster.KMeans(count, random_state=seed),
        "Mini-batch k-means": cluster.MiniBatchKMeans(count, random_state=seed),
        "Mean shift": cluster.MeanShift(bin_seeding=True),
        "OPTICS": cluster.OPTICS(),
        "Spectral": cluster.SpectralClustering(count, random_state=seed),
        "Gaussian mixture": GaussianMixture(count, random_state=seed),
    }


def matched_accuracy(labels: NDArray, clusters: NDArray) -> float:
    """Each label gets one cluster of its own, so that many small clusters earn nothing. Noise, -1, is never right."""
    if not (placed := clusters >= 0).any():
        return 0.0
    counts = contingency_matrix(labels[placed], clusters[placed])
    return float(counts[linear_sum_assignment(counts, maximize=True)].sum() / len(labels))


def cluster_accuracies(values: NDArray, labels: NDArray, seed: int) -> dict[str, float]:
    """Vectors are scaled to a median distance of 1, which the defaults of DBSCAN, BIRCH and Spectral suit."""
    methods = clusterers(len(set(labels)), seed)
    if len(np.unique(values, axis=0)) < 6:  # fewer than OPTICS needs
        return dict.fromkeys(methods, np.nan)
    values = PCA(min(MOST_COMPONENTS, *values.shape), random_state=seed).fit_transform(values.astype(float))
    apart = pdist(values[:: 1 + len(values) // 1000])
    values /= np.median(apart[apart > 0])
    with warnings.catch_warnings(action="ignore"):
        return {name: matched_accuracy(labels, method.fit_predict(values)) for name, method in methods.items()}
