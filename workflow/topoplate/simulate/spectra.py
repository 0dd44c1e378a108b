"""Raman spectra of four grades of a made-up tumour, with the faults that real ones have."""

import numpy as np
import pandas as pd

GRADES = ("benign", "grade_1", "grade_2", "grade_3")
# Each band's place and half width in /cm, its height, and how its logarithm changes with each grade.
BANDS = np.array(
    [
        (540, 25, 0.25, 0),
        (728, 8, 0.25, 0.1),
        (785, 8, 0.2, 0.25),
        (855, 10, 0.5, -0.2),
        (938, 14, 0.5, -0.12),
        (1003, 5, 0.8, 0),
        (1065, 12, 0.4, -0.1),
        (1250, 24, 0.7, 0),
        (1335, 20, 0.6, 0.08),
        (1450, 16, 1.1, 0),
        (1660, 20, 0.9, 0),
    ]
)


def simulate_spectra(subjects: int, spectra: int, seed: int) -> pd.DataFrame:
    """A wide table. A second cohort, of 8 subjects with 2 spectra each, is measured 2 /cm off."""
    random, axis = np.random.default_rng(seed), np.arange(380, 1824, 4.0)
    places, widths, heights, trends = BANDS.T
    rows, counts = [], []
    for subject in range(subjects + 8):
        grade, is_second = subject % len(GRADES), subject >= subjects
        own = heights * np.exp(grade * trends + random.normal(0, 0.06, len(BANDS)))
        for _ in range(2 if is_second else spectra):
            shapes = 1 / (1 + ((axis[:, None] - places - 2 * is_second) / widths) ** 2)
            signal = shapes @ (own * random.lognormal(0, 0.06, len(BANDS)))
            glow = np.polynomial.chebyshev.chebval((axis - 1100) / 720, random.normal([2, -0.6, 0, 0], 0.15))
            measured = random.uniform(250, 450) * (signal + glow) + random.normal(0, 4, len(axis))
            measured[random.integers(len(axis))] += 900 * (random.random() < 0.15)  # a cosmic ray
            counts.append(measured)
            rows.append((f"S{subject + 1:02d}", GRADES[grade], "second" if is_second else "first"))
    counts[0] = random.normal(100, 4, len(axis))  # the shutter stayed closed
    counts[spectra] = counts[spectra].clip(max=np.quantile(counts[spectra], 0.9))  # the detector was full
    table = pd.DataFrame(np.round(counts, 1), columns=[f"{place:g}" for place in axis])
    return pd.DataFrame(rows, columns=["subject", "label", "cohort"]).join(table)
