import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import DATA, needs_data
from topoplate.errors import UserError
from topoplate.plates.plate_names import plate_id
from topoplate.plates.roles import assign_roles, role_by_name
from topoplate.plates.sources.names import EXTENSION, NOT_A_FIELD, own_instrument, recognise
from topoplate.plates.wells import position, well_at, well_name

UUID = "46C9B2CD-0E39-4B8E-9B5C-1C9C0E2D7A11"


@pytest.mark.parametrize(
    ("stem", "instrument", "parts"),
    [
        (
            "r14c09f05p02-ch3sk4fk1fl1",
            "Harmony",
            {"well": "N09", "field": 5, "z": 2, "name": "ch3", "timepoint": 4, "variant": "fk1fl1"},
        ),
        ("r32c48f01p01-ch02t03", "Harmony", {"well": "AF48", "field": 1, "z": 1, "name": "ch02", "timepoint": 3}),
        ("A - 02(fld 04 wv Blue - FITC)", "IN Cell", {"well": "A02", "field": 4, "name": "Blue - FITC"}),
        ("D - 5(wv TL-Brightfield - Cy3)", "IN Cell", {"well": "D05", "name": "TL-Brightfield - Cy3"}),
        ("A - 01(fld 2)", "IN Cell", {"well": "A01", "field": 2}),
        ("A - 01(fld 1 wv Green - dsRed z 3)", "IN Cell", {"well": "A01", "field": 1, "name": "Green - dsRed", "z": 3}),
        (
            "B - 03(fld 1 wv UV - DAPI- time 2 - 60000 ms)",
            "IN Cell",
            {"well": "B03", "field": 1, "name": "UV - DAPI", "timepoint": 2},
        ),
        (
            "B - 03(fld 1 wv Cy3 - Cy3 wix 2)",
            "IN Cell",
            {"well": "B03", "field": 1, "name": "Cy3 - Cy3 wix 2", "alias": "Cy3 - Cy3"},
        ),
        (f"P_A01_s1_w1{UUID}", "ImageXpress", {"plate": "P", "well": "A01", "field": 1, "name": "w1"}),
        (f"p_a01_s12{UUID.lower()}", "ImageXpress", {"plate": "p", "well": "A01", "field": 12}),
        (f"P_B02_A01{UUID}", "ImageXpress", {"plate": "P_B02", "well": "A01"}),
        ("9987_B02_s10_w3", "ImageXpress", {"plate": "9987", "well": "B02", "field": 10, "name": "w3"}),
        (
            "A_#6_B04_T0002F003L01A04Z06C04",
            "CellVoyager",
            {"plate": "A_#6", "well": "B04", "timepoint": 2, "field": 3, "z": 6, "name": "C04", "variant": "L01A04"},
        ),
        ("p_B03_f12_DAPI", "Well and field names", {"plate": "p", "well": "B03", "field": 12, "name": "DAPI"}),
        ("A02_f1_P1", "Well and field names", {"well": "A02", "field": 1, "name": "P1"}),
        ("AS_0912_D03f00d2", "Cellomics", {"plate": "AS_0912", "well": "D03", "field": 0, "name": "d2"}),
        (
            "X_17i3t002A02f04d0",
            "Cellomics",
            {"plate": "X_17", "timepoint": 2, "well": "A02", "field": 4, "name": "d0"},
        ),
        (
            "F1--W00061--P00007--Z00002--T00000--BF1",
            "ScanR",
            {"well": "F01", "field": 7, "z": 2, "timepoint": 0, "name": "BF1"},
        ),
    ],
)
def test_names(stem, instrument, parts):
    assert (recognise(stem).title, recognise(stem).parse(stem)) == (instrument, parts)


@needs_data
def test_real_names():
    titles = {"incell": "IN Cell", "yokogawa": "CellVoyager"}
    with (DATA / "vendor" / "names.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            stem = EXTENSION.sub("", row["name"])
            if "_thumb" in stem:
                assert NOT_A_FIELD.search(stem)
            elif stem.endswith("foregroun"):  # another program's output
                assert recognise(stem) is None
            else:
                assert recognise(stem).title.lower() == titles.get(row["vendor"], row["vendor"]).lower()


@given(st.integers(1, 32), st.integers(1, 48))
def test_wells_survive_any_spelling(row, column):
    well = well_at(row, column)
    letters = well[:-2]
    assert position(well) == (row, column)
    spellings = [f"{letters}{column}", f" {letters.lower()} - {column:02d}", f"r{row:02d}c{column:02d}"]
    assert {well_name(spelling) for spelling in spellings} == {well}


@given(st.text(min_size=1))
def test_no_plate_name_steers_a_path(name):
    assert set(plate_id(name)) <= set("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-")
    assert plate_id(name)[0] not in ".-"
    assert plate_id(name) != plate_id(name + "/")


def test_own_pattern():
    instrument = own_instrument("{plate}/img (*) {row}-{column}_p{field}_{channel}.tif")
    parts = instrument.parse("/data/p 1/img (x) b-3_p12_my stain")
    assert parts == {"plate": "p 1", "well": "B03", "field": 12, "name": "my stain"}
    with pytest.raises(UserError, match='Did you mean "well"'):
        own_instrument("{wel}.tif")


@pytest.mark.parametrize(
    ("name", "role"),
    [
        ("TL-Brightfield - DAPI", "brightfield"),
        ("TL-Phase Contrast - Cy3", "brightfield"),
        ("BF1", "brightfield"),
        ("Digital Phase Contrast", "brightfield"),
        ("UV - DAPI", "nuclei"),
        ("HOECHST 33342", "nuclei"),
        ("Hoechst33342", "nuclei"),
        ("OrigDNA", "nuclei"),
        ("Red - Cy5", "mitochondria"),
        ("MitoTracker", "mitochondria"),
        ("Blue - FITC", "er"),
        ("OrigER", "er"),
        ("Concanavalin A", "er"),
        ("Green - dsRed", "actin"),
        ("Phalloidin", "actin"),
        ("DNA damage", None),
        ("gH2AX", None),
        ("pH3", None),
        ("S-phase", None),
        ("PH2AX", None),
        ("Trans-Golgi", None),
        ("Trans", "brightfield"),
        ("Cy5.5", None),
        ("mCherry", None),
        ("Mitosis", None),
    ],
)
def test_roles_by_name(name, role):
    assert (role_by_name(name) or [None])[0] == role


def test_two_claims_to_a_stain_settle_nothing_until_the_config_does():
    channels = [("ch1", "DAPI"), ("ch2", "Hoechst")]
    assert assign_roles(channels, {}) == {}
    assert assign_roles(channels, {"nuclei": ["hoechst"]}) == {"ch2": ("nuclei", 0)}


def test_a_filter_shared_with_brightfield_names_the_stain():
    roles = assign_roles([("TL-Brightfield - DAPI", ""), ("UV - DAPI", "")], {"nuclei": ["DAPI"]})
    assert roles == {"UV - DAPI": ("nuclei", 0), "TL-Brightfield - DAPI": ("brightfield", 0)}


def test_a_channel_after_the_well_is_not_taken_for_a_well():
    assert [recognise(stem).parse(stem) for stem in ("A01_w1", "P24_c2", "P01_C2")] == [
        {"well": "A01", "name": "w1"},
        {"well": "P24", "name": "c2"},
        {"plate": "P01", "well": "C02"},
    ]
    assert recognise("A01_C2") is None
