import csv
import io
import re
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from helpers import incell, plan_of, touch
from topoplate.errors import UserError
from topoplate.plates.layout import read_layout
from topoplate.results import read_result, write_result
from topoplate.tables.columns import read_table

PLATES = {"001": set(), "p2": {"BR07"}}
CLEAN = "plate,well,cell_type,dose\n001,A01,NA,0.5\n001,B02,µglia,10\n"
EXPECTED = [
    {"plate": "001", "well": "A01", "cell_type": "NA", "dose": "0.5"},
    {"plate": "001", "well": "B02", "cell_type": "µglia", "dose": "10"},
]


def layout(content, label="label"):
    Path("map.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return read_layout("map.csv", PLATES, label).to_dict("records")


def workbook(sheets, merge=None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if merge:
        sheet.merge_cells(merge)
    book.save("map.xlsx")
    return read_layout("map.xlsx", PLATES, "cell_type").to_dict("records")


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeffPlate;Well;Cell_Type;Dose\r\n1;a1;NA;0,5\r\n;;;\r\n\r\n1;B2;µglia;10\r\n",
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", ",,\n"),
        "My screen, March,,\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN + CLEAN,
        CLEAN + "003,A01,other,1\n",
        CLEAN.replace("plate,well,cell_type", "Metadata_Plate,Metadata_Well,Metadata_cell_type"),
        ",plate,well,cell_type,dose\n0,001,A01,NA,0.5\n1,001,B02,µglia,10\n",
        "BARCODE,ROW,COL,CELL_TYPE,DOSE\n001,A,1,NA,0.5\n001,2,2,µglia,10\n",
    ],
)
def test_a_map_as_people_save_it(content):
    assert layout(content) == EXPECTED


def test_workbook_with_a_title_numbers_and_merged_cells():
    rows = [["Screen"], [], ["Plate", "Well", "cell_type", "dose"], [1, "A1", "NA", 0.5], [None, "b2", "µglia", 10.0]]
    assert workbook({"notes": [["made on Monday"]], "map": rows}, merge="A4:A5") == EXPECTED


@pytest.mark.parametrize(("rows", "columns", "last"), [(8, 12, "H12"), (16, 24, "P24"), (32, 48, "AF48")])
def test_grids(rows, columns, last):
    letters = [*"ABCDEFGHIJKLMNOPQRSTUVWXYZ", "AA", "AB", "AC", "AD", "AE", "AF"][:rows]
    lines = ["Plate map", ";".join(["", *map(str, range(1, columns + 1))])]
    lines += [";".join([row, *(f"{row}{column:02d}" for column in range(1, columns + 1))]) for row in letters]
    wells = layout("\n".join(lines), "cell_type")
    assert len(wells) == rows * columns
    assert wells[-1]["well"] == last
    assert all(well["well"] == well["cell_type"] for well in wells)


def test_a_title_may_name_the_plate():
    assert layout("Plate 1 (24 h)\nwell,x\nA1,a") == [{"well": "A01", "x": "a", "plate": "001"}]
    wells = layout("Plate 1 (24 h)\n,1,2\nA,a,b\n\nPlate p2 (48 h)\n,1,2\nA,c,d")
    assert [(well["plate"], well["label"]) for well in wells] == [("001", "a"), ("001", "b"), ("p2", "c"), ("p2", "d")]


def test_grids_of_several_things_and_plates():
    wells = layout("drug,1,2\nA,x,y\n\nDose\n,1,2\nA,1,2\n")
    assert wells == [{"well": "A01", "drug": "x", "dose": "1"}, {"well": "A02", "drug": "y", "dose": "2"}]
    wells = workbook({"001": [[None, 1, 2], ["A", "x", "y"]], "BR07": [[None, 1, 2], ["A", "z"]]})
    assert [(well["plate"], well["cell_type"]) for well in wells] == [
        ("001", "x"),
        ("001", "y"),
        ("p2", "z"),
        ("p2", ""),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "map.csv is empty"),
        ("plate,position,x\n1,2,3", 'needs a column "well"'),
        (CLEAN + "001,A0x,a,1", 'map.csv, row 4: "A0x" is not a well'),
        (CLEAN + "001,A1,other,1", "row 2 and map.csv, row 4 say different things of well A01"),
        (CLEAN + "001,C1,a,1,5", "row 4: 5 cells stand under 4 headings"),
        (CLEAN + ",C1,a,1", "row 4: the plate is blank"),
        (CLEAN + '001,C1,"a,1', "quotation mark"),
        ("plate,well,x\nother,A1,a", "describes the plates other, but the images are of 001, p2"),
        ("well,x,X\nA1,a,b", 'two columns are called "x"'),
        ("Plate 003\nwell,x\nA1,a", "names none of the plates"),
        (",1,2\nA,x,y\n,1uM,2uM\nB,x,y", "row 3: this line has no letter"),
        ("Plate p9\n,1,2\nA,x,y", "names none of the plates"),
        ("Plate (lab),well,x\np2,A1,a", 'call it "plate"'),
        (",1,2\nA,x,y\n\n,1,2\nA,1,2", "several grids"),
        (b"\x89PNG\0\0\0\x01", "not a table"),
    ],
)
def test_a_bad_map_gets_its_cause(content, message):
    with pytest.raises(UserError, match=re.escape(message)):
        layout(content)


@pytest.mark.parametrize(
    ("rows", "label", "message"),
    [
        ("A1,a\nQ05,b", "cell_type", 'map.csv, row 3: well "Q05" is not on a 384-well plate (rows A to P'),
        (
            "A1,a",
            "celltypes",
            'but the layout has: plate, well, field, timepoint, cell_type. Did you mean "cell_type"?',
        ),
        ("A1,10\nA2,10.0", "cell_type", 'both "10" and "10.0"'),
        ("A1,DMSO\nA2,dmso", "cell_type", 'both "DMSO" and "dmso"'),
    ],
)
def test_a_map_that_does_not_fit_the_run(rows, label, message):
    touch(f"plates/{incell('A01')}", f"plates/{incell('A02')}")
    Path("map.csv").write_text(f"well,cell_type\n{rows}")
    with pytest.raises(UserError, match=re.escape(message)):
        plan_of(plates={"layout": "map.csv"}, classify={"label": label})


texts = st.lists(st.text("aé ,;\"'=+-@\n#1", min_size=1).map(lambda text: f"{text.strip()}x"), min_size=1, max_size=5)
reusing_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@reusing_folder
@given(texts, st.sampled_from(",;\t"))
def test_any_text_that_the_csv_module_writes_is_read_back(values, separator):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([("well", "note"), *(("A1", v) for v in values)])
    Path("t.csv").write_bytes(text.getvalue().encode())
    assert read_table("t.csv", ["well", "note"])["note"].tolist() == values


@reusing_folder
@given(texts)
def test_results_hold_no_formula_and_lose_no_text(values):
    table = pd.DataFrame({"label": [*values, "NA", "-1.5"], "=x": -1})
    write_result(table, "t.csv")
    with Path("t.csv").open(newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row if cell not in ("-1", "-1.5")]
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)
    assert read_result("t.csv").to_dict("list") == table.to_dict("list")
