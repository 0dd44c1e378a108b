from pathlib import Path

import pytest

from helpers import incell, plan_of, touch
from topoplate.errors import UserError
from topoplate.plates.tiff_metadata import read_header

WELLS = [f"{row}{column:02d}" for row in "AB" for column in range(1, 13)]


def test_a_plate_measured_twice_is_one_plate_to_the_split():
    for day in (1, 2):
        touch(*(f"plates/P7__2026-01-0{day}-Measurement {day}/{incell(well)}" for well in WELLS))
    fields = plan_of().fields
    assert len(fields) == 48
    assert set(fields["group"]) == {f"P7/{well}" for well in WELLS}
    assert (fields.groupby("well")["split"].nunique() == 1).all()


def test_a_folder_for_each_channel():
    touch("plates/p1/DAPI/A01_f1.tif", "plates/p1/BF/A01_f1.tif")
    assert plan_of().images[["plate", "channel"]].to_numpy().tolist() == [["p1", "brightfield"], ["p1", "nuclei"]]


def test_a_channel_left_out_of_many_wells_is_no_fault_but_one_gap_is():
    touch(*(f"plates/{incell(well, field)}" for well in WELLS for field in (1, 2)))
    touch(*(f"plates/{incell(well, field, 'YFP - YFP')}" for well in WELLS[:14] for field in (1, 2)))
    Path("plates", incell("A01", 2, "YFP - YFP")).unlink()
    plan = plan_of()
    assert plan.inventory.excluded["key"].tolist() == ["A01_f2"]
    assert len(plan.fields) == 47
    assert plan.notes == ["10 wells have no YFP - YFP image. Their other images are used."]


def test_a_sheets_time_points_and_missing_files():
    touch("a.tif", "b.tif", "c.tif")
    rows = ["a.tif,A1,nuclei,5", "b.tif,A1,brightfield,1", "c.tif,A2,nuclei,1", "gone.tif,A2,brightfield,1"]
    Path("s.csv").write_text("\n".join(["path,well,channel,timepoint", *rows]))
    plan = plan_of("s.csv", plates={"max_excluded": 1})
    assert set(plan.images["key"]) == {"A01_f1_t5"}
    assert set(plan.inventory.excluded["key"]) == {"A01_f1_t1", "A02_f1_t1"}


@pytest.mark.parametrize("outlines", ["outlines", "outlines.csv"])
def test_outlines_stay_with_their_own_plate(outlines):
    touch(*(f"plates/{plate}/{incell(well)}" for plate in ("pa", "pb") for well in ("A01", "A02")))
    touch("outlines/pa/A02_f1.tif", "outlines/pb/A02_f1_mask.png")
    Path("outlines.csv").write_text("path,plate,well\noutlines/pa/A02_f1.tif,pa,A2\noutlines/pb/A02_f1_mask.png,pb,A2")
    Path("map.csv").write_text("well,kind\nA1,x\nA2,y")
    plates = {"include": {"plate": ["pb"]}, "layout": "map.csv"}
    plan = plan_of(plates=plates, truth={"outlines": outlines}, classify={"label": "kind"})
    (row,) = plan.images.join(plan.inventory.layout).query("channel == 'outlines'").itertuples()
    assert (Path(row.path).parent.name, row.key, row.kind) == ("pb", "A02_f1", "y")


def test_rejecting_a_field_or_adding_a_plate_replans_little():
    def jobs(**plates):
        plan = plan_of(plates=plates)
        return {chunk: plan.whole_chunk(*chunk)["digest"] for chunk in plan.chunks()}

    touch(*(f"plates/a/{incell(well, field)}" for well in WELLS for field in range(1, 33)))
    before = jobs()
    Path("no.csv").write_text("well,field\nA1,1")
    touch(f"plates/b/{incell('A01', 2)}")
    after = jobs(exclude="no.csv", pixel_size_um=0.5)
    assert [before[chunk] == after[chunk] for chunk in before] == [False, True, True]


def test_whole_plates_and_single_time_points_can_be_rejected():
    touch(*(f"plates/{plate}/r01c01f01p01-ch1sk{time}fk1fl1.tiff" for plate in "ab" for time in (1, 2)))
    for rows, left in (("plate,reason\na,dry", 2), ("plate,well,timepoint\na,A1,2", 3)):
        Path("no.csv").write_text(rows)
        assert len(plan_of(plates={"exclude": "no.csv"}).fields) == left


def test_labels_that_cannot_be_held_out_are_not_benchmarked():
    touch(*(f"plates/{plate}/{incell(well)}" for plate in "ab" for well in WELLS[:2]))
    Path("map.csv").write_text("plate,well,kind\na,A1,wt\na,A2,wt\nb,A1,ko\nb,A2,ko")
    config = {"plates": {"layout": "map.csv"}, "classify": {"label": "kind"}}
    assert plan_of(**config).has_labels
    by_plate = plan_of(**config, split={"group_by": "plate"})
    assert not by_plate.has_labels
    assert "ko (1), wt (1)" in by_plate.notes[0]


def test_a_stub_of_a_tiff_has_no_header():
    Path("a.tif").write_bytes(b"II*\0\x08")
    assert read_header("a.tif").pixel_size_um is None


@pytest.mark.parametrize("table", ["plate,row,column\np,A,1", "plate,wells\np,A01", "well,fields\nA01,1"])
def test_a_column_of_rejections_that_is_not_understood_rejects_nothing_more(table):
    touch(*(f"plates/p/{incell(well, field)}" for well in ("A01", "A02") for field in (1, 2)))
    Path("out.csv").write_text(table)
    with pytest.raises(UserError, match="is not understood"):
        plan_of(plates={"exclude": "out.csv"})


def test_rejections_may_lie_in_the_home_folder(monkeypatch):
    touch(*(f"plates/p/{incell(well)}" for well in ("A01", "A02")))
    Path("out.csv").write_text("well,row,column\nA01,A,1")
    monkeypatch.setenv("HOME", str(Path.cwd()))
    assert plan_of(plates={"exclude": "~/out.csv"}).fields["well"].tolist() == ["A02"]


def test_outlines_go_to_their_own_time_point():
    touch("1.tif", "2.tif", "3.tif", "m2.tif", "m3.tif")
    Path("s.csv").write_text(
        "path,plate,well,timepoint,channel\n" + "".join(f"{t}.tif,s,A1,{t},nuclei\n" for t in "123")
    )
    Path("m.csv").write_text("path,plate,well,timepoint\nm3.tif,s,A1,3\nm2.tif,s,A1,2")
    outlines = plan_of("s.csv", truth={"outlines": "m.csv"}).images.query("channel == 'outlines'")
    assert [(Path(row.path).stem, row.timepoint) for row in outlines.itertuples()] == [("m2", 2), ("m3", 3)]


def test_what_a_sheet_says_of_one_image_holds_for_its_field():
    touch("n1.tif", "b1.tif", "n2.tif", "b2.tif")
    rows = "b1.tif,A1,brightfield,\nn1.tif,A1,nuclei,a\nb2.tif,A2,brightfield,\nn2.tif,A2,nuclei,b"
    Path("s.csv").write_text(f"path,well,channel,line\n{rows}")
    assert plan_of("s.csv", plates={"include": {"line": ["a"]}}).images["channel"].tolist() == ["brightfield", "nuclei"]
    assert plan_of("s.csv", split={"test": {"line": ["b"]}}).fields["split"].iloc[1] == "test"


def test_a_whole_number_meets_the_same_written_with_a_point():
    touch(*(f"plates/p/{incell(well)}" for well in ("A01", "A02")))
    Path("map.csv").write_text("well,dose\nA01,0.0\nA02,10.0")
    assert plan_of(plates={"layout": "map.csv", "include": {"dose": [0]}}).fields["well"].tolist() == ["A01"]


def test_labels_are_not_blamed_for_a_missing_stain():
    touch(*(f"plates/p/{well}_f1_ch1.tif" for well in ("A01", "A02")))
    Path("map.csv").write_text("well,kind\nA01,a\nA02,b")
    plan = plan_of(plates={"layout": "map.csv"}, classify={"label": "kind"})
    assert "no channel gives nuclei" in plan.screen.why_unclassified
