import json
import re
from pathlib import Path

import numpy as np
import pytest
import tifffile
import zarr

from helpers import DATA, incell, needs_data, plan_of, save, scene, touch
from topoplate.errors import UserError
from topoplate.plates.exclusions import never_written
from topoplate.plates.fields import read_fields
from topoplate.plates.sources import xml_files

UUID = "46C9B2CD-0E39-4B8E-9B5C-1C9C0E2D7A11"
VENDOR = DATA / "vendor"


def fields_of(plan):
    plan.write()
    return {(plate, f.key): f for plate, chunk in plan.chunks() for f in read_fields(plan.whole_chunk(plate, chunk))}


def test_no_field_is_invented_and_no_clutter_is_taken():
    for well, fields in (("A01", 4), ("A02", 4), ("A03", 3)):
        touch(*(f"plates/p/P_{well}_s{field + 1}_w1{UUID}.TIF" for field in range(fields)))
    touch(f"plates/p/P_A01_s1_w1_thumb{UUID}.tif", "plates/p/Thumbs.db", "plates/p/._P_A04_s1_w1.tif", "plates/p/x.png")
    plan = plan_of()
    assert len(plan.fields) == len(plan.images) == 11
    assert set(plan.images["channel"]) == {"w1"}
    assert [Path(path).name for path in plan.inventory.excluded["path"]] == ["x.png"]


def test_plates_are_called_after_their_folders():
    name = "r01c01f01p01-ch1sk1fk1fl1.tiff"
    folders = ["BR1__2020-Measurement 1/Images", "BR2/images/r01c01", "week1/p1", "week2/p1", "s/A01"]
    touch(*(f"plates/{folder}/{name}" for folder in folders))
    Path("map.csv").write_text("plate,well,kind\nBR1,A1,x")
    plan = plan_of(plates={"layout": "map.csv"})
    assert list(plan.fields["plate"]) == ["BR1__2020-Measurement 1", "BR2", "s", "week1_p1", "week2_p1"]
    assert list(plan.inventory.layout["kind"]) == ["x", "", "", "", ""]
    assert list(plan_of("plates/BR2/images").fields["plate"]) == ["BR2"]


def test_plates_that_share_a_folder_stay_apart():
    touch("plates/one_A01f00d0.tif", "plates/two_A01f00d0.tif")
    assert list(plan_of().fields["plate"]) == ["one", "two"]


def test_stacks_are_projected_and_time_points_kept_apart():
    for time in (1, 2):
        for z in (1, 2):
            for channel in (1, 2):
                value = np.full((8, 8), 100 * time + 10 * z + channel, np.uint16)
                save(f"plates/p/TimePoint_{time}/ZStep_{z}/P_A01_s1_w{channel}.TIF", value)
    Path("plates/p/P.HTD").write_text('"WaveName1", "Hoechst"\n"WaveName2", "TL 25"\n')
    fields = fields_of(plan_of())
    assert [field.stain("nuclei")[0, 0] for field in fields.values()] == [121, 221]
    assert fields["p", "A01_f1_t2"].planes("brightfield")[:, 0, 0].tolist() == [212, 222]


def test_brightfield_channels_become_planes_in_the_configs_order():
    for channel in (5, 6, 7):
        save(f"plates/r01c01f01p01-ch{channel}sk1fk1fl1.tiff", np.full((8, 8), channel, np.uint16))
    (field,) = fields_of(plan_of(plates={"channels": {"nuclei": "5", "brightfield": ["ch7", "ch6"]}})).values()
    assert field.planes("brightfield")[:, 0, 0].tolist() == [7, 6]
    with pytest.raises(UserError, match='"ch9", but the channels are: ch5, ch6, ch7'):
        plan_of(plates={"channels": {"nuclei": "ch9"}})


def test_a_sheet_with_a_channel_in_each_colour():
    save("data/im/a.tif", np.dstack([scene(seed=seed) for seed in range(3)]), photometric="rgb")
    rows = [
        "Path;Plate;Well;Field;Channel;Index;Line",
        "im\\a.tif;007;b2;1;DNA;2;wt",
        "im/a.tif;007;B02;1;brightfield;0;",
    ]
    Path("data/sheet.csv").write_text("\n".join(rows))
    plan = plan_of("data/sheet.csv", classify={"label": "line"})
    assert np.array_equal(fields_of(plan)["007", "B02_f1"].stain("nuclei"), scene(seed=2))
    Path("data/sheet.csv").write_text("\n".join(rows).replace("brightfield;0", "brightfield;2"))
    with pytest.raises(UserError, match=r"row 2 and sheet\.csv, row 3 both point at the same plane"):
        plan_of("data/sheet.csv")


def test_two_files_for_one_image_are_refused():
    touch(f"plates/{incell('A01')}", f"plates/{incell('A01', '01')}")
    with pytest.raises(UserError, match="are the same plate, well, field, channel and focal plane"):
        plan_of()


def test_load_data_from_another_machine():
    touch("export/p1/images/dna.tif", "export/p1/images/bf.tif")
    Path("export/load_data.csv").write_text(
        "FileName_OrigDNA,PathName_OrigDNA,URL_Brightfield,FileName_IllumDNA,Metadata_Plate,Metadata_Well,Metadata_Site,"
        "Metadata_Compound\ndna.tif,D:\\screen\\p1\\images,file:/mnt/p1/images/bf.tif,i.npy,p1,A1,3,DMSO\n"
    )
    plan = plan_of("export/load_data.csv")
    assert list(plan.images["channel"]) == ["brightfield", "nuclei"]
    assert set(plan.images["key"]) == {"A01_f3"}
    assert all(Path(path).exists() for path in plan.images["path"])
    assert plan.inventory.layout.to_dict("list") == {"compound": ["DMSO", "DMSO"]}


def test_load_data_never_borrows_another_plates_images():
    touch("P1/Images/dna.tif")
    rows = [f"dna.tif,/screen/{plate}/Images,{plate},A1" for plate in ("P2", "P1")]
    Path("P1/load_data.csv").write_text("\n".join(["FileName_DNA,PathName_DNA,Metadata_Plate,Metadata_Well", *rows]))
    plan = plan_of("P1/load_data.csv")
    assert (plan.images["plate"].item(), plan.inventory.excluded["plate_id"].item()) == ("P1", "P2")


def test_a_channel_taken_twice_is_two_channels():
    touch(*(f"plates/P_A01_T0001F001L01{ending}.tif" for ending in ("A01Z01C01", "A02Z01C01", "A02Z01C02")))
    assert plan_of().images["channel"].tolist() == ["C01 L01A01", "C01 L01A02", "C02"]


def hyperstack():
    """Each plane holds its own t, c and z as digits."""
    t, c, z = np.indices((2, 2, 3)) + 1
    return np.broadcast_to((100 * t + 10 * c + z)[..., None, None], (2, 2, 3, 8, 8)).astype(np.uint16)


def check_hyperstack(field):
    assert field.stain("nuclei")[0, 0] == 223
    assert field.planes("brightfield")[:, 0, 0].tolist() == [211, 212, 213]
    assert field.pixel_size_um("nuclei") == 0.65


OME = {"axes": "TCZYX", "Channel": {"Name": ["Brightfield", "DAPI"]}, "PhysicalSizeX": 0.65}


@pytest.mark.parametrize("axes", ["TCZYX", "ZTCYX"])
def test_ome_tiff_named_by_well(axes):
    pixels = hyperstack().transpose(["TCZYX".index(axis) for axis in axes])
    save("plates/p/B03_f2.ome.tif", pixels, photometric="minisblack", metadata=OME | {"axes": axes})
    check_hyperstack(fields_of(plan_of())["p", "B03_f2_t2"])


def test_ome_tiff_that_describes_a_plate():
    Path("plates").mkdir()
    with tifffile.TiffWriter("plates/screen.ome.tif") as tiff:
        for pixels in (hyperstack() + 1000, hyperstack()):
            tiff.write(pixels, photometric="minisblack", metadata=OME)
    wells = "".join(
        f'<Well Row="1" Column="{n}"><WellSample Index="{n}"><ImageRef ID="Image:{n}"/></WellSample></Well>'
        for n in (0, 1)
    )
    xml = tifffile.tiffcomment("plates/screen.ome.tif").replace("<Image ", f"<Plate>{wells}</Plate><Image ", 1)
    tifffile.tiffcomment("plates/screen.ome.tif", xml.encode())
    fields = fields_of(plan_of())
    assert len(fields) == 4
    check_hyperstack(fields["plates", "B02_f1_t2"])


@pytest.mark.parametrize("version", [2, 3])
def test_ome_zarr(version):
    def described(group, **about):
        group.attrs.update({"ome": about} if version == 3 else about)
        return group

    plate = zarr.open_group("plates/screen.ome.zarr", mode="w", zarr_format=version)
    described(plate, plate={"wells": [{"path": "C/4", "rowIndex": 0, "columnIndex": 0}, {"path": "C/5"}]})
    well = described(plate.create_group("C").create_group("4"), well={"images": [{"path": "0"}]})
    axes = [{"name": name} for name in "tcz"] + [{"name": name, "unit": "micrometer"} for name in "yx"]
    dataset = {"path": "s0", "coordinateTransformations": [{"type": "scale", "scale": [1, 1, 2, 0.65, 0.65]}]}
    labels = {"channels": [{"label": "BF"}, {"label": "Hoechst"}]}
    image = described(well.create_group("0"), multiscales=[{"axes": axes, "datasets": [dataset]}], omero=labels)
    image.create_array("s0", data=hyperstack())
    check_hyperstack(fields_of(plan_of())["screen", "C04_f1_t2"])
    assert "missing or damaged well" in plan_of("plates/screen.ome.zarr").inventory.excluded["reason"].item()


def test_own_pattern_with_folders():
    touch("plates/run 1/B2/pos3_dapi.tif")
    with pytest.raises(UserError, match=r"plates\.pattern"):
        plan_of()
    for pattern in ("{plate}/{well}/pos{field}_{channel}.tif", "{well}/pos{field}_{channel}.tif"):
        images = plan_of(plates={"pattern": pattern}).images
        assert images[["plate", "key", "channel"]].to_numpy().tolist() == [["run 1", "B02_f3", "nuclei"]]


def test_include_and_exclude():
    touch(*(f"plates/{p}/{incell(w, f)}" for p in ("001", "002") for w in ("A01", "A02") for f in (1, 2)))
    Path("no.csv").write_text("Plate;Well;Field;Reason\n1;A1;;bubble\n1;a2;2;\n")
    plan = plan_of(plates={"include": {"plate": [1]}, "exclude": "no.csv"})
    assert list(plan.fields.index) == [("001", "A02_f1")]
    assert sorted(plan.inventory.excluded["reason"]) == ["rejected in no.csv", *["rejected in no.csv: bubble"] * 2]
    with pytest.raises(UserError, match='asks for well "B1"'):
        plan_of(plates={"include": {"well": ["B1"]}})


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("a.C01", ".c01 files, which cannot be read"),
        ("notes.txt", "holds no TIFF"),
        ("x.zarr/.zgroup", "OME-Zarr plate"),
    ],
)
def test_a_folder_without_images_says_why(file, message):
    touch(f"plates/{file}")
    with pytest.raises(UserError, match=re.escape(message)):
        plan_of()


def test_results_are_never_put_among_raw_images():
    touch(f"plates/{incell('A01')}")
    with pytest.raises(UserError, match="lies among the raw images"):
        plan_of(results="plates/out")


def test_vast_or_swelling_xml_is_refused():
    touch("plates/r01c01f01p01-ch1sk1fk1fl1.tiff")
    entities = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10 if n else "x" * 10}">' for n in range(10))
    Path("plates/Index.xml").write_text(f"<!DOCTYPE a [{entities}]><a>&e9;</a>")
    with pytest.raises(UserError, match="is damaged"):
        plan_of()
    with Path("plates/Index.xml").open("wb") as file:
        file.truncate(xml_files.MOST_BYTES + 1)
    with pytest.raises(UserError, match="limit for an XML file"):
        plan_of()


@needs_data
@pytest.mark.parametrize(
    ("source", "images", "fields", "channels", "pixel_size"),
    [
        ("harmony_v1", 2, 1, {"nuclei", "brightfield"}, 0.598),
        ("harmony_v1/load_data_version1.csv", 2, 1, {"nuclei", "brightfield"}, 0.598),
        ("imagexpress", 36, 4, {"nuclei", "er", "w3"}, 1.3672),
        ("cellvoyager", 96, 12, {"C01", "C02"}, 0.325),
        ("cellomics", 3, 1, {"d0", "d1", "d2"}, None),
    ],
)
def test_real_exports(source, images, fields, channels, pixel_size):
    plan = plan_of(VENDOR / source)
    assert (len(plan.images), len(plan.fields), set(plan.images["channel"])) == (images, fields, channels)
    field = next(iter(fields_of(plan).values()))
    assert field.pixel_size_um(min(channels)) == pytest.approx(pixel_size, abs=1e-3)


@needs_data
@pytest.mark.parametrize(
    ("source", "message"),
    [("harmony_v7", "Index.xml, but none of its images"), ("load_data/load_data.csv", "there is no such file")],
)
def test_real_exports_without_images(source, message):
    with pytest.raises(UserError, match=message):
        plan_of(VENDOR / source)


@needs_data
def test_a_later_harmony_index_names_channels_in_its_map():
    touch("plates/images/r01c01f01p01-ch6sk1fk1fl1.tiff", "plates/images/r01c01f01p01-ch7sk1fk1fl1.tiff")
    index = Path("plates/images/Index.xml")
    index.symlink_to(VENDOR / "harmony_v7/images/Index.xml")
    images = plan_of().images
    assert (
        json.dumps(dict(zip(images["channel"], images["name"], strict=True)))
        == '{"brightfield": "ch7", "nuclei": "ch6"}'
    )
    assert images["pixel_size_um"].round(3).tolist() == [0.297, 0.297]
    assert len(list(never_written(index, None, {Path(path).name for path in images["path"]}))) == 5
