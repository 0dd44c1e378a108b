import gzip
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import DATA, needs_data
from topoplate.config import checked
from topoplate.errors import UserError
from topoplate.simulate.spectra import simulate_spectra
from topoplate.spectra.cleaning import Cleaning, cleaned, in_order, without_spikes
from topoplate.spectra.instrument_files import read_instrument_file
from topoplate.spectra.listing import is_wide, wavenumbers
from topoplate.spectra.preparation import prepare
from topoplate.spectra.text_exports import BadSpectrumError, spectra_in_text
from topoplate.spectra.versions import augmented

VENDOR = DATA / "raman" / "vendor"
AXIS = np.arange(400, 1801, 2.0)


def bands(axis=AXIS, seed=0, noise=2):
    peaks = sum(height / (1 + ((axis - place) / 7) ** 2) for place, height in ((785, 150), (1003, 400), (1450, 300)))
    return peaks + np.random.default_rng(seed).normal(0, noise, len(axis))


def prepared(table="t.csv", **settings):
    return prepare(checked({"spectra": {"table": table} | settings})["spectra"], seed=0)


@needs_data
@pytest.mark.parametrize("path", sorted([*VENDOR.rglob("*.spc"), *VENDOR.rglob("*.wdf")]), ids=lambda path: path.name)
def test_a_binary_file_reads_as_its_own_text_export(path):
    ((axis, counts),), (exported,) = (
        map(in_order, read_instrument_file(path)),
        read_instrument_file(path.with_suffix(".txt")),
    )
    assert np.corrcoef(np.interp(axis, *in_order(exported)), counts)[0, 1] > 0.995
    Path(cut := path.name).write_bytes(path.read_bytes()[:3000] + bytes(500))
    with pytest.raises(BadSpectrumError, match="unreadable"):
        read_instrument_file(Path(cut))


@needs_data
@pytest.mark.parametrize("path", sorted(VENDOR.rglob("PST*")), ids=lambda path: path.name)
def test_every_instrument_finds_polystyrenes_ring_band_and_keeps_it(path):
    axis, counts = in_order(*read_instrument_file(path))
    assert AXIS[cleaned((axis, counts), AXIS, Cleaning()).argmax()] == pytest.approx(1001, abs=6)
    assert without_spikes(axis, counts)[axis > 400].max() == counts[axis > 400].max()


@needs_data
def test_a_map_and_jcamp_are_read_whole():
    spectra = read_instrument_file(VENDOR / "HoribaJobinYvon" / "map.txt")
    cells = pd.read_csv(VENDOR / "HoribaJobinYvon" / "map.txt", sep="\t", header=None).dropna(axis=1, how="all")
    assert np.allclose([counts for _, counts in spectra], cells.iloc[1:, 2:])
    assert spectra[0][0][0] == 50
    ((axis, counts),) = read_instrument_file(VENDOR / "jcamp" / "tannic_acid.jdx")
    assert (len(axis), axis[0], counts[0], counts.max()) == (1949, 100.595, 42.644, 300.889)


@given(
    dialect=st.sampled_from([("\t", "."), ("\t", ","), (";", ","), (",", "."), (", ", "."), ("  ", "."), (" ", ",")]),
    layout=st.sampled_from(["columns", "horiba", "renishaw"]),
    header=st.sampled_from(["", "#Wave\t\t#Intensity\n", "[Header]\nSizeX = 1\n\n[Data]\nX-Axis\tSpec 1\n"]),
    count=st.integers(1, 4),
    order=st.sampled_from([1, -1]),
    style=st.sampled_from([".4f", ".6e"]),
)
def test_text_exports_in_every_dialect(dialect, layout, header, count, order, style):
    axis, spectra = AXIS[:40][::order], np.random.default_rng(count).uniform(-5, 900, (count, 40))
    rows = {
        "columns": np.column_stack([axis, *spectra]),
        "horiba": [["", "", *axis], *([n, 7, *own] for n, own in enumerate(spectra))],
        "renishaw": [[n, 7, *pair] for n, own in enumerate(spectra) for pair in zip(axis, own, strict=True)],
    }[layout]
    lines = (
        dialect[0].join(cell if cell == "" else format(cell, style).replace(".", dialect[1]) for cell in row)
        for row in rows
    )
    found = spectra_in_text(header + "\r\n".join(lines))
    assert np.allclose([own[0] for own in found], axis)
    assert np.allclose([own[1] for own in found], spectra, atol=1e-3)


@pytest.mark.parametrize(
    ("line", "header", "reason"),
    [
        ("{0},5,{1},25", "", "commas seem to part both"),
        ("{0}\t{1}", "XAxisUnit = nm\n", "its axis is in nm"),
        ("{0}\t{1}", "Wavelength\tCounts\n", "its axis is in Wavelength"),
        ("{0}\t{1}\t{1}", "Shift\tDark\tRaw\n", "steps of one measurement"),
        ("{0}\t{0}\t{1}", "", "could both be the axis"),
        ("{1}\t{0}", "", "not an axis"),
        ("{0}\t{1}", "1\t2\n3\t4\nlost\n", 'the line "lost"'),
    ],
)
def test_an_ambiguous_export_is_refused_with_its_cause(line, header, reason):
    with pytest.raises(BadSpectrumError, match=reason):
        spectra_in_text(header + "\n".join(line.format(400 + n, n * 7 % 11) for n in range(30)))


def test_cleaning_recovers_the_bands_from_under_glow_and_spikes():
    measured = bands() + 900 + 0.4 * AXIS - 2e-4 * AXIS**2
    measured[[0, 100, 295, 500, 501]] += [300, 2000, 700, 800, 600]
    for baseline in ("polynomial", "arpls"):
        assert np.abs(cleaned((AXIS, measured), AXIS, Cleaning(baseline=baseline)) - bands(noise=0)).max() < 15


@pytest.mark.parametrize(
    ("counts", "reason"),
    [
        (np.zeros(701), "flat"),
        (np.full(701, 65535.0), "flat"),
        (AXIS + np.random.default_rng(0).normal(0, 3, 701), "flat"),
        (bands().clip(max=280), "saturated"),
        (np.where(bands() > 300, 0, bands()), "saturated"),
        (np.where(AXIS < 900, np.nan, bands()), "too short"),
        (np.where(abs(AXIS - 900) < 60, np.nan, bands()), "gap"),
    ],
)
def test_a_useless_spectrum_is_left_out(counts, reason):
    with pytest.raises(BadSpectrumError, match=reason):
        cleaned(in_order((AXIS, counts)), AXIS, Cleaning())


def test_a_table_as_people_save_it_gives_the_clean_result():
    table = simulate_spectra(4, 3, 0).head(12)
    table.to_csv("t.csv", index=False)
    clean, excluded = prepared()
    assert [reason.split(":")[0] for _, reason in excluded] == ["flat", "saturated"]
    assert excluded[0][0].endswith("t.csv, row 2")
    assert np.allclose((clean.intensities**2).mean(axis=2), 1e4)
    table.iloc[:, ::-1].rename(columns=lambda name: re.sub(r"^(\d+)$", r"\1,0", name)).to_csv(
        "a.csv", sep=";", decimal=","
    )
    table.rename(columns=lambda name: re.sub(r"^(\d)", r"X\1", name)).to_csv(
        "b.tsv", sep="\t", decimal=",", float_format="%.3f"
    )
    table.to_excel("c.xlsx", index=False)
    Path("d.csv.gz").write_bytes(gzip.compress(Path("t.csv").read_bytes()))
    for name in ("a.csv", "b.tsv", "c.xlsx", "d.csv.gz"):
        assert np.array_equal(prepared(name)[0].intensities, clean.intensities), name


def test_files_with_differing_axes_meet_on_one_that_the_test_set_does_not_move():
    axes = {"a": AXIS, "b": np.arange(2000, 450, -0.7), "c": np.arange(100, 1700, 3.0), "d": np.arange(900, 1800, 2.0)}
    for name, axis in axes.items():
        np.savetxt(f"{name}.txt", np.column_stack([axis, bands(axis)]))
    Path("t.csv").write_text("path,subject,label\n" + "".join(f"{name}.txt,{name},x\n" for name in "abcde"))
    spectra, excluded = prepared(test={"subject": "d"})
    assert list(spectra.axis[[0, -1]]) == [452, 1698]
    assert np.corrcoef(spectra.intensities[0]).min() > 0.99
    assert sorted(reason.split(":")[0] for _, reason in excluded) == ["missing", "too short"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"label": "lable"}, 'Did you mean "label"'),
        ({"classes": {"ill": ["grade1"]}}, 'Did you mean "grade_1"'),
        ({"classes": {"a": ["benign"], "b": ["benign"]}}, "twice"),
        ({"test_table": "t.csv"}, "both in the test set and outside"),
        ({"range": [2000, 3000]}, "set spectra.range"),
    ],
)
def test_a_mistaken_study_is_refused(settings, message):
    simulate_spectra(4, 2, 0).to_csv("t.csv", index=False)
    with pytest.raises(UserError, match=message):
        prepared(**settings)


def test_the_five_augmentations():
    counts = 20 * bands(noise=0)
    versions = augmented(AXIS, counts, seed=0)
    assert np.array_equal(versions[0], counts)
    assert len(versions) == 6
    assert (versions[1:3] - counts).std(axis=1) == pytest.approx([counts.max() / 1000, 1], rel=0.1)
    shifts = [(AXIS * own)[250:350].sum() / own[250:350].sum() for own in versions]
    assert all(0 < abs(shift - shifts[0]) <= 5 for shift in shifts[3:])


def test_only_the_even_run_of_headings_is_the_axis():
    for spelling in ("{}", "wn_{}", "{} (cm-1)", "{},0 1/cm"):
        names = ["grade2", "785", *(spelling.format(own) for own in [*range(400, 460, 2), *range(900, 940, 2)]), "2021"]
        assert list(wavenumbers(names).values()) == [*range(400, 460, 2), *range(900, 940, 2)]
    assert not is_wide([str(own) for own in bands()])


def test_pairs_of_columns_and_numbered_columns():
    pairs = "\n".join(f"{x}\t{y}\t{x + 1}\t{y}" for x, y in zip(AXIS, bands(), strict=True))
    assert [axis[0] for axis, _ in spectra_in_text(pairs)] == [400, 401]
    for corner in ("", "0"):
        rows = [
            [corner, *range(1, 31)],
            *([x, *(y * np.random.default_rng(0).random(30))] for x, y in zip(AXIS, bands(), strict=True)),
        ]
        found = spectra_in_text("\n".join("\t".join(map(str, row)) for row in rows))
        assert len(found) == 30
        assert np.array_equal(found[0][0], AXIS)


def test_one_short_spectrum_does_not_shorten_the_study():
    table = simulate_spectra(4, 3, 0)
    table.iloc[5, 3:100] = np.nan
    table.to_csv("t.csv", index=False)
    spectra, excluded = prepared()
    assert spectra.axis[0] == 400
    assert "too short" in excluded[-1][1]
