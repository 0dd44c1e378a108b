"""The likeliest phases of a whole lineage, given that cells go through them in order."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from topoplate.errors import UserError

ADVANCE, LEAVE_REST, SKIP, STRAY = 0.25, 0.03, 0.002, 0.001  # chances in one frame
LEAST_SHARE = 0.003  # no single picture is believed beyond this
MOST_OVERRULED = 0.5  # of all nuclei; beyond that, the chances above would be speaking, not the pictures


def transitions(labels: list[str], cycle: list[str]) -> NDArray:
    """Log chances, from each label to each. A brief phase may be skipped, but none is gone back to."""
    chances = pd.DataFrame(STRAY, labels, labels)
    chances.loc[cycle, cycle] = 1e-12
    for place, name in enumerate(cycle):
        if len(cycle) > 3:
            chances.loc[name, cycle[(place + 2) % len(cycle)]] = SKIP
        chances.loc[name, cycle[(place + 1) % len(cycle)]] = ADVANCE if place else LEAVE_REST
    moves = chances.to_numpy() * (1 - np.eye(len(labels)))
    return np.log(moves + np.diag(1 - moves.sum(axis=1)))


def smoothed_phases(shares: pd.DataFrame, nuclei: pd.DataFrame, cycle: list[str]) -> NDArray:
    """Viterbi's algorithm on trees, so that daughters speak for their mother too."""
    moves, previous = transitions(list(shares), cycle), nuclei["previous"].to_numpy()
    support = np.log(shares.to_numpy().clip(LEAST_SHARE))
    # Part of a nucleus looks like anything, so one at the edge only leans towards rest.
    support[nuclei["at_edge"].to_numpy()] = 0.3 * (shares.columns == cycle[0])
    linked = [rows[previous[rows] >= 0] for _, rows in sorted(nuclei.groupby("frame").indices.items())]
    for rows in reversed(linked):
        np.add.at(support, previous[rows], (moves + support[rows, None]).max(axis=2))
    phases = support.argmax(axis=1)
    for rows in linked:
        phases[rows] = (moves[phases[previous[rows]]] + support[rows]).argmax(axis=1)
    return shares.columns.to_numpy()[phases]


def check_smoothing(nuclei: pd.DataFrame, cycle: list[str]) -> None:
    whole = nuclei[~nuclei["at_edge"]]
    if (overruled := (whole["phase"] != whole["phase_alone"]).mean()) > MOST_OVERRULED:
        raise UserError(
            f"Keeping the phases in order ({', '.join(cycle)}) overrules the classifier for {overruled:.0%} of the "
            "nuclei, so their timing would mean nothing. Check phases.order, or label more nuclei of these movies."
        )
