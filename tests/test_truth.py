import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.filters import threshold_otsu
from skimage.measure import regionprops

from helpers import save, scene
from topoplate.plates.fields import Field
from topoplate.plates.illumination import Gain
from topoplate.plates.selection import ImageRef
from topoplate.segmentation.scores import object_counts
from topoplate.simulate.cells import POPULATIONS, draw_cells
from topoplate.simulate.microscope import emissions, photograph
from topoplate.truth.calibration import Calibration, calibrate
from topoplate.truth.diameter import estimate_diameter
from topoplate.truth.measures import measure_nuclei
from topoplate.truth.notches import cut_at_notches
from topoplate.truth.nuclei import find_nuclei
from topoplate.truth.nuclei_records import nuclei_record
from topoplate.truth.organelles import organelles_record
from topoplate.truth.rules import TruthRule
from topoplate.truth.splitting import connected
from topoplate.truth.thresholds import otsu

GRID = [(x, y) for x in range(24, 384, 48) for y in range(24, 384, 48)]
RULES = [TruthRule(), TruthRule("fixed_level", 40), TruthRule("brightest_5_percent")]


def field_of(name="a", **images):
    return Field(
        name, "p", {role: [ImageRef(str(save(f"{name}_{role}.tif", image)))] for role, image in images.items()}
    )


def labels_of(image, rule=RULES[0]):
    """As the workflow would on a plate of this one field."""
    field = field_of(nuclei=image)
    return nuclei_record(field, calibrate([field], "nuclei"), rule).arrays["labels"]


def vignetting(side):
    axis = np.linspace(-1, 1, side)
    return 1 - (axis**2 + axis[:, None] ** 2) / 4


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_gain_and_offset_change_nothing(rule):
    image = scene(GRID[:30], shape=(384, 384), light=vignetting(384))
    plain = labels_of(image, rule)
    assert plain.max() >= 20
    assert np.array_equal(labels_of(image * 16, rule), plain)
    assert np.array_equal(labels_of(image + 32768, rule), plain)


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
@pytest.mark.parametrize(
    "image",
    [
        scene([], shape=(512, 512)),
        scene([], shape=(512, 512), light=8 * vignetting(512)),
        scene([], shape=(512, 512), light=8 * vignetting(512), noise=0),
        (scene([], shape=(256, 256)) // 40).astype(np.uint8),
        np.zeros((64, 64), np.uint16),
        np.full((64, 64), 65535, np.uint16),
    ],
    ids=["noise", "vignetted", "noiseless", "8-bit", "black", "saturated"],
)
def test_an_empty_field_gives_an_empty_mask(image, rule):
    assert not labels_of(image, rule).any()


def test_noise_in_dim_corners_is_no_nucleus():
    calibration = Calibration(Gain((0, 0, 0, -0.35, -0.35)), 17)
    fields = (field_of(nuclei=scene([], shape=(256, 256), seed=seed)) for seed in range(100))
    assert not any(nuclei_record(field, calibration, RULES[0]).arrays["labels"].any() for field in fields)


def test_hot_pixels_are_no_nuclei():
    image = scene([], shape=(512, 512))
    image[np.random.default_rng(0).random(image.shape) < 1e-4] = 4095
    assert not labels_of(image).any()
    assert not nuclei_record(field_of(nuclei=image), Calibration(Gain(), 18), RULES[0]).arrays["labels"].any()


@pytest.mark.parametrize("centre", [(500, 400), (4, 4)])
def test_one_nucleus_is_one_object(centre):
    assert labels_of(scene([centre], radius=14, shape=(1024, 1024))).max() == 1


def test_equal_nuclei_get_equal_areas_despite_vignetting_and_debris():
    image = scene(GRID, shape=(384, 384), light=vignetting(384))
    clean = labels_of(image)
    image[190:194, 190:194] = 65535
    dirty = labels_of(image)
    for labels in (clean, dirty):
        areas = np.array([np.count_nonzero(labels == labels[y, x]) for x, y in GRID])
        assert areas == pytest.approx(np.pi * 9**2, rel=0.08)
    assert np.count_nonzero((clean > 0) != (dirty > 0)) < 0.01 * np.count_nonzero(clean)


def test_large_debris_hides_no_nucleus():
    image = scene(GRID[:32], shape=(384, 384))
    plate = [field_of("dirty", nuclei=cv2.circle(image.copy(), (330, 300), 40, 40000, -1)), field_of(nuclei=image)]
    labels = nuclei_record(plate[0], calibrate(plate, "nuclei"), RULES[0]).arrays["labels"]
    assert len({labels[y, x] for x, y in GRID[:32]} - {0}) == 32


def test_nuclei_no_brighter_than_the_noise():
    image = scene(GRID, shape=(384, 384), noise=0) + np.random.default_rng(0).normal(0, 700, (384, 384))
    assert labels_of(image.astype(np.float32)).max() == pytest.approx(len(GRID), abs=2)


def test_gain_is_recovered_from_many_nuclei_and_left_alone_for_few():
    light = vignetting(384)
    fields = [field_of(f"f{seed}", nuclei=scene(GRID, shape=light.shape, light=light, seed=seed)) for seed in range(3)]
    evened = light / calibrate(fields, "nuclei").gain.surface(light.shape)
    assert evened.std() / evened.mean() < 0.03
    assert calibrate([field_of(nuclei=scene([(30, 30), (90, 90)]))], "nuclei").gain.surface((9, 9)) == pytest.approx(
        1, abs=0.05
    )


@pytest.mark.parametrize("radius", [6, 9, 20, 45])
def test_touching_nuclei_of_any_size_are_split_and_long_ones_are_not(radius):
    centres = np.array([(3, 3), (4.9, 3), (6.2, 4.4), (11, 3), (9, 9), (10.8, 9), (12, 6), (7, 12)]) * radius
    image = scene(centres, radius, (14 * radius, 14 * radius))
    assert estimate_diameter([image]) == pytest.approx(2 * radius, rel=0.12)
    long = cv2.ellipse(
        np.zeros(image.shape), (3 * radius, 10 * radius), (3 * radius // 2, 2 * radius // 3), 30, 0, 360, 900, -1
    )
    assert labels_of(image + cv2.GaussianBlur(long, (0, 0), 1).astype(np.uint16)).max() == 9


def test_the_published_rules():
    image = scene(GRID[:20], shape=(384, 384))
    scaled = ((image - image.min()) / np.ptp(image) * 255).astype(np.uint8)
    assert np.array_equal(labels_of(image, RULES[1]) > 0, scaled > 40)
    assert (labels_of(image, RULES[2]) > 0).mean() == pytest.approx(0.05, abs=0.003)


def test_simulated_cells_are_found_and_organelles_lie_under_nuclei():
    random = np.random.default_rng(1)
    nuclei, bodies = draw_cells(POPULATIONS["neuron"], 384, random)
    images = photograph(nuclei, bodies, np.float32(vignetting(384)), 1, np.random.default_rng(2))
    labels = labels_of(images["nuclei"])
    assert object_counts(nuclei, labels)["matched_objects"] >= 0.95 * max(nuclei.max(), labels.max())
    field = field_of(**images)
    calibrations = {role: calibrate([field], role) for role in ("mitochondria", "er", "actin")}
    painted = organelles_record(field, labels > 0, calibrations, RULES[0]).arrays["labels"]
    assert np.array_equal(painted == 4, labels > 0)
    emitted = emissions(nuclei, bodies, np.random.default_rng(2))
    for value, role in enumerate(calibrations, 1):
        assert emitted[role][painted == value].mean() > 20 * emitted[role][painted == 0].mean() > 0


@pytest.mark.parametrize("angle", [0, 25, 45, 90, 140])
def test_nuclei_side_by_side_are_parted_and_a_bean_is_not(angle):
    discs = np.zeros((200, 200), np.float32)
    for y in (51, 69):
        cv2.ellipse(discs, (100, y), (22, 12), 0, 0, 360, 1, -1)
    cv2.ellipse(discs, (100, 140), (24, 15), 0, 0, 360, 1, -1)
    cv2.circle(discs, (100, 157), 8, 0, -1)
    discs = cv2.warpAffine(discs, cv2.getRotationMatrix2D((100, 100), angle, 1), (200, 200))
    labels = cut_at_notches(connected(discs > 0.5), 30)
    assert sorted(np.bincount(labels.ravel())[1:]) == pytest.approx([800, 800, 1100], rel=0.12)


def test_the_rim_of_a_nucleus_outside_the_field_is_no_nucleus():
    labels = find_nuclei(scene([(-18, 60), (70, 0), (70, 70)], radius=20), 40)
    assert len(measure_nuclei(labels)) == 2
    assert not labels[:, 0].any()


def test_outlines_are_taken_as_they_are_with_or_without_a_stain():
    outlines = np.zeros((128, 128), np.uint16)
    outlines[10:30, 10:30], outlines[10:30, 30:50] = 7, 900
    for role in ("nuclei", "brightfield"):
        images = {role: scene(), "outlines": outlines}
        field = Field("A01_f1", "p", {name: [ImageRef(str(save(f"{name}.tif", own)))] for name, own in images.items()})
        calibration = calibrate([field], "outlines")
        assert calibration.nucleus_diameter_px == pytest.approx(22.57, abs=0.01)
        labels = nuclei_record(field, calibration, TruthRule("outlines")).arrays["labels"]
        assert np.array_equal(labels > 0, outlines > 0)
        assert labels.max() == 2


@given(st.integers(0, 2**32 - 1))
def test_measures_and_otsu_agree_with_scikit_image(seed):
    random = np.random.default_rng(seed)
    labels = random.integers(0, 6, (7, 5)).repeat(2, axis=1)
    expected = [
        (*own.centroid[::-1], own.area, own.axis_major_length, own.axis_minor_length, own.label)
        for own in regionprops(labels)
    ]
    assert measure_nuclei(labels) == pytest.approx(np.array(expected), abs=1e-4)
    values = np.append(random.normal(0, 1, 3000), random.normal(4, 1, 2000))
    assert otsu(values) == pytest.approx(threshold_otsu(values), abs=0.15)
