from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import save_file
from sklearn.metrics import jaccard_score

from helpers import scene, training
from network_helpers import CPU, INTAKE, NETWORKS, SETTINGS, brightfield, examples, predict_field, trained
from topoplate.errors import UserError
from topoplate.plates.channels import ORGANELLES
from topoplate.results import write_json
from topoplate.segmentation import prediction
from topoplate.segmentation.augmentation import augment
from topoplate.segmentation.devices import Device, choose_device
from topoplate.segmentation.encoders import fetch_encoder
from topoplate.segmentation.evaluation import score_fields, score_table
from topoplate.segmentation.familiarity import busyness
from topoplate.segmentation.inputs import stacked_rgb
from topoplate.segmentation.lessons import BUSY_SHARE
from topoplate.segmentation.losses import cross_entropy, dice_and_cross_entropy
from topoplate.segmentation.model import Model
from topoplate.segmentation.muon import Muon
from topoplate.segmentation.networks import build_network, load_encoder, logits_at_any_size
from topoplate.segmentation.predicted_records import predicted_records
from topoplate.segmentation.prediction import fold_normalisation, probabilities_of
from topoplate.segmentation.registration import fit_registration
from topoplate.segmentation.schedule import plan_schedule
from topoplate.segmentation.scores import field_counts, object_counts
from topoplate.segmentation.tiles import blend, fold, spans, unfold
from topoplate.segmentation.training import Course
from topoplate.segmentation.unets import FoldingConvolution
from topoplate.simulate.cells import POPULATIONS, draw_cells
from topoplate.simulate.microscope import photograph, vignette


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("model"))
        return trained(examples(8), steps=150, batch=4)[0]


def test_folding_is_the_papers():
    image = np.arange(2048**2).reshape(1, 2048, 2048)
    tiles = fold(image, 512)
    assert tiles.shape == (16, 1, 512, 512)
    assert np.array_equal(tiles[6], image[:, 512:1024, 1024:1536])


@given(st.integers(1, 300), st.integers(1, 300))
def test_tiles_give_the_image_back(height, width):
    image = np.random.default_rng(0).random((2, height, width), np.float32)
    assert np.array_equal(unfold(fold(image, 64), (height, width)), image)
    assert np.allclose(blend(image, lambda tile: tile, 96, 32), image, atol=1e-6)
    assert all(span.start % 32 == 0 and span.stop - span.start <= 96 for span in spans(height, 96, 32))


def test_augmentation_moves_labels_with_their_image():
    torch.manual_seed(0)
    shares = torch.zeros(32, 1, 64, 64)
    shares[..., 8:24, 10:40] = 1
    images, moved = augment(20 * shares, shares, 1, brightfield=False)
    assert ((images > images.amax((2, 3), keepdim=True) / 2.2) == (moved > 0.5)).float().mean() > 0.99
    assert (
        len({tuple(torch.nonzero(example[0] > 0.5).float().mean(0).div(32).int().tolist()) for example in moved}) == 4
    )


@pytest.mark.parametrize("network", NETWORKS)
def test_every_network_trains_saves_and_predicts_at_any_size(network):
    model, history = trained(examples(3, side=40), network)  # fewer and smaller than a batch of crops
    assert np.isfinite(history[["training_loss", "validation_loss"]]).all(axis=None)
    model.save(Path("model"))
    loaded = Model.load(Path("model"))
    for shape in ((275, 800), (20, 33)):
        field = brightfield(scene(shape=shape))
        assert predict_field(loaded, field, CPU, flips=False).arrays["labels"].shape == shape
    image = INTAKE.prepare(field)[0]
    assert np.allclose(
        probabilities_of(loaded, image, CPU, False), probabilities_of(model, image, CPU, False), atol=1e-4
    )


@pytest.mark.parametrize("network", NETWORKS)
def test_every_network_lowers_its_loss_on_one_fixed_batch(network):
    torch.manual_seed(0)
    masks = torch.zeros(2, 1, 64, 64)
    masks[0, :, :32], masks[1, :, :, 32:] = 1, 1
    images = 2 * masks - 1 + 0.3 * torch.randn(masks.shape)
    module = build_network(network, "resnet18", 8, 1, 2)
    optimiser, losses = torch.optim.Adam(module.parameters(), 3e-3), []
    for _ in range(8):
        loss = dice_and_cross_entropy(logits_at_any_size(module, images).log_softmax(1), masks)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    assert losses[-1] < 0.7 * losses[0]


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_17_examples_in_batches_of_16_train_alike_twice(precision):
    first, second = (trained(examples(18, 64), batch=16, device=Device("cpu", precision))[1] for _ in range(2))
    assert first.equals(second)
    assert np.isfinite(first["training_loss"]).all()


def test_a_nucleus_on_the_corner_of_four_tiles(model, monkeypatch):
    field = brightfield(scene([(192, 192), (60, 300), (320, 80)], shape=(384, 384)) + 3000)
    whole = predict_field(model, field, CPU, flips=True).arrays["labels"]
    monkeypatch.setattr(prediction, "TILE", 256)
    tiled = predict_field(model, field, CPU, flips=True).arrays["labels"]
    assert whole.max() == tiled.max() == 3
    assert whole[192, 192]
    assert np.count_nonzero((whole > 0) != (tiled > 0)) <= 3


def test_a_shift_between_brightfield_and_stain_is_learnt():
    model, _ = trained(examples(8, shift=(3, -2)), steps=150, batch=4)
    model.save(Path("model"))
    field = brightfield(scene([(48, 48)], shape=(96, 96)) + 3000)
    labels = predict_field(Model.load(Path("model")), field, CPU, flips=True).arrays["labels"]
    assert np.argwhere(labels).mean(axis=0)[::-1] == pytest.approx([51, 46], abs=0.6)


def test_registration_recovers_a_magnification_and_moves_crops_back():
    stain = scene(np.random.default_rng(0).uniform(0, 300, (40, 2)), shape=(200, 300), noise=0).astype(np.float32)
    matrix = np.array([[1.01, 0, -1], [0, 1.01, -2]])
    seen = cv2.warpAffine(stain, matrix, (300, 200), borderMode=cv2.BORDER_REPLICATE)
    registration = fit_registration([(stain, seen), (stain, np.zeros_like(stain))])
    assert registration.in_pixels((200, 300)) == pytest.approx(matrix, abs=0.03)
    moved = registration.crop_to_brightfield(stain[None, :64, 236:], np.array([268, 32]), (200, 300))[0]
    errors = [np.abs(crop - seen[:64, 236:]).mean() for crop in (moved, stain[:64, 236:])]
    assert errors[0] < errors[1] / 4


def test_a_field_of_another_pixel_size_is_rescaled(model):
    field = brightfield(scene([(80, 80), (250, 280)], radius=27, shape=(384, 384)) + 3000, pixel_size=0.5 / 3)
    areas = np.bincount(predict_field(model, field, CPU, flips=False).arrays["labels"].ravel())[1:]
    assert areas == pytest.approx([np.pi * 27**2] * 2, rel=0.25)


def test_the_original_unet_has_its_31_million_parameters():
    assert sum(map(torch.numel, build_network("original_unet", "", 64, 1, 2).parameters())) == pytest.approx(
        31.04e6, 1e-3
    )


def test_our_fcn_is_torchvisions():
    from torchvision.models.segmentation import fcn_resnet50

    ours, theirs = build_network("fcn", "resnet50", 0, 3, 5), fcn_resnet50(num_classes=5, weights_backbone=None)
    assert [part.shape for part in ours.parameters()] == [part.shape for part in theirs.parameters()]


def test_the_published_recipe():
    recipe = {"optimiser": "sgd", "decay": "cosine_by_epoch", "loss": "cross_entropy", "keep": "last", "augment": False}
    history = trained(examples(6, 64), "original_unet", "auto", epochs=4, **recipe)[1]
    optimiser = torch.optim.SGD([torch.zeros(1)], 0.01)
    annealing = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, 4)
    for epoch, row in enumerate(history.itertuples(), 1):
        assert (row.epoch, row.step, row.chosen == "yes") == (epoch, 3 * epoch, epoch == 4)
        assert row.learning_rate == pytest.approx(annealing.get_last_lr()[0])
        optimiser.step()
        annealing.step()
    logits, classes = torch.randn(2, 5, 8, 8), torch.randint(5, (2, 8, 8))
    shares = torch.nn.functional.one_hot(classes, 5).movedim(3, 1)[:, 1:] * 0.8
    assert cross_entropy(logits.log_softmax(1), shares) == pytest.approx(
        torch.nn.functional.cross_entropy(logits, classes)
    )


def test_the_stack_is_the_dissertations():
    mitochondria, er, actin, nuclei = np.eye(4, dtype=np.float32)[:, None] * 900 + 100
    nuclei[0, 0] = 1000
    assert (
        pytest.approx(np.array([[1, 1, 0], [0, 0, 1], [0, 1, 0], [1, 1, 0]]), abs=1e-6)
        == stacked_rgb([mitochondria, er, actin, nuclei])[:, 0].T
    )


@pytest.mark.parametrize("network", ["fcn", "deeplabv3plus"])
def test_training_starts_from_the_encoder_weights_given(network):
    import timm

    weights = timm.create_model("resnet18").state_dict()
    save_file(weights, "given.safetensors")
    model, _ = trained(examples(3, 64), network, encoder_file="given.safetensors", learning_rate=1e-9)
    encoder = model.network.encoder
    assert torch.allclose(encoder.layer3[0].conv1.weight, weights["layer3.0.conv1.weight"], atol=1e-6)
    assert torch.allclose(encoder.conv1.weight, weights["conv1.weight"], atol=1e-6)
    save_file({"other": torch.ones(1)}, "given.safetensors")
    with pytest.raises(UserError, match="this encoder's weights"):
        trained(examples(3, 64), network, encoder_file="given.safetensors")


def test_imagenet_weights_come_from_the_hub():
    try:
        fetch_encoder("resnet18", "resnet18.safetensors")
    except UserError as error:
        pytest.skip(str(error))
    network = build_network("deeplabv3", "resnet18", 0, 4, 2)
    load_encoder(network, "resnet18.safetensors")
    assert network.encoder.bn1.running_var.std() > 0.01


@pytest.mark.parametrize("version", [1, 2])
def test_models_of_earlier_formats_open_and_see_what_they_saw(version):
    design = {"network": "small_unet", "encoder": "resnet34", "channels": 1, "classes": ["nuclei"]}
    intake = {"input": "brightfield", "tiling": "blend", "size": 512, "nucleus_diameter_px": 18, "pixel_size_um": 0.5}
    card = {"format_version": version, "data": "real", "registration": [1, 0, 0, 0, 1, 0], "training": {"steps": 9}}
    if version == 2:
        design["width"], intake["preprocessing"], card["training"]["loss"] = 64, "flatten", "cross_entropy"
    write_json(card | {"design": design, "intake": intake}, "model/model.json")
    save_file(weights := build_network("small_unet", "", 0, 1, 2).state_dict(), "model/weights.safetensors")
    model, field = Model.load(Path("model")), brightfield(scene([]) + 3000)
    assert all(torch.equal(part, weights[name]) for name, part in model.network.state_dict().items())
    assert np.sinh(model.intake.prepare(field)[0]).std() == pytest.approx(1, abs=0.01)
    truth = {field.key: {"labels": np.zeros((128, 128), int)}}
    assert next(predicted_records(model, [field], CPU, False, truth)).facts["loss"] > 0


def test_muon_steps_as_torchs_own():
    torch.manual_seed(0)
    kernels = [torch.nn.Parameter(torch.randn(8, 4, 3, 3) / 10) for _ in range(2)]
    matrices = [torch.nn.Parameter(kernel.detach().flatten(1).clone()) for kernel in kernels]
    ours, theirs = Muon(kernels, 0.95, 0.4), torch.optim.Muon(matrices, 0.1, 0.4, adjust_lr_fn="match_rms_adamw")
    ours.param_groups[0]["lr"] = 0.1
    for _ in range(4):
        for kernel, matrix in zip(kernels, matrices, strict=True):
            kernel.grad = torch.randn_like(kernel)
            matrix.grad = kernel.grad.flatten(1).clone()
        ours.step()
        theirs.step()
    assert torch.allclose(torch.stack(kernels).flatten(2), torch.stack(matrices), atol=0.004)  # theirs is in bfloat16


def test_fine_tuning_starts_from_the_model_and_remembers_its_wells(model):
    model.save(Path("model"))
    records = examples(3)
    for record in records:
        record.facts["plate"] = "new"
    settings = training(steps=2, crop=64, batch=2)
    tuned, history = Course(records, INTAKE, ("nuclei",), replace(settings, start_from="model")).train(CPU)
    assert history["validation_iou"].min() > 0.7 > trained(records)[1]["validation_iou"].max()
    assert {plate: len(wells) for plate, wells in tuned.experience["wells"].items()} == {"p": 8, "new": 3}


def test_a_network_of_organelles_still_gives_separate_nuclei():
    records = examples(8)
    for record in records:
        nuclear = record.arrays["shares"]
        record.arrays["shares"] = np.concatenate([0 * nuclear, 0 * nuclear, 255 - nuclear, nuclear])
    model, _ = Course(records, INTAKE, ORGANELLES, training(steps=100, crop=64, batch=4)).train(CPU)
    found = predict_field(model, brightfield(scene() + 3000), CPU, flips=False).arrays
    assert len(found["nuclei"]) == 3
    assert (found["classes"][30, 30], found["classes"][5, 120]) == (4, 3)


def test_an_empty_field_is_far_less_busy_than_one_with_cells():
    def busyness_of(kind):
        random = np.random.default_rng(0)
        image = photograph(*draw_cells(POPULATIONS[kind], 256, random), vignette(256, random), 1, random)
        return busyness(image["brightfield"][None], (256, 256))

    assert busyness_of("") < BUSY_SHARE * busyness_of("microglia") / 3


def test_wells_with_cells_but_no_stain_teach_nothing():
    records = examples(8)
    for record in records[6:]:
        record.facts["has_truth"] = False
    assert trained(records)[0].record["training_images"] == 5
    records[5].facts["has_truth"] = False
    with pytest.raises(UserError, match=r"p/A06, p/A07, p/A08.*stained: "):
        trained(records)


@pytest.mark.parametrize(
    ("pixel_size", "planes", "message"),
    [
        (None, 1, "Set plates.pixel_size_um"),
        (5, 1, "4 times at most"),
        (0.5, 2, "2 focal planes, and the model needs 1"),
    ],
)
def test_a_field_that_does_not_fit_is_refused(model, pixel_size, planes, message):
    field = brightfield(scene() + 3000, pixel_size=pixel_size)
    field.images["brightfield"] *= planes
    with pytest.raises(UserError, match=message):
        predict_field(model, field, CPU, False)


def test_every_encoder_exists():
    from segmentation_models_pytorch.encoders import get_encoder_names

    assert set(SETTINGS["encoder"]["enum"]) <= set(get_encoder_names())


def test_defaults_follow_data_and_device():
    auto = training()
    little, much = (plan_schedule(auto, [(512, 512)] * count, False, "cpu") for count in (2, 500))
    on_gpu = plan_schedule(auto, [(512, 512)] * 500, False, "cuda")
    assert little.steps < much.steps
    assert on_gpu.crop * on_gpu.batch > much.crop * much.batch
    assert plan_schedule(auto, [(40, 50)], False, "cpu").crop == 64


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a GPU")
def test_a_job_that_cannot_use_its_gpu_says_so():
    with pytest.raises(UserError, match="was given a GPU"):
        choose_device(1, 1)


def scores_of(*pairs):
    keys = [("p", str(number)) for number in range(len(pairs))]
    counts = [
        {"plate_id": plate, "key": key, "group": key} | field_counts(*map(np.array, pair), ("nuclei",))[0]
        for (plate, key), pair in zip(keys, pairs, strict=True)
    ]
    used = pd.DataFrame(index=pd.MultiIndex.from_tuples(keys, names=["plate_id", "key"]))
    return score_table(score_fields(counts, used), ["class"], 0).iloc[0]


def test_figure_20_of_the_dissertation():
    truth, predicted = np.zeros((2, 5, 5), int)
    truth[1:4, 0:3] = predicted[1:4, 1:4] = 1
    scores = scores_of((truth, predicted))
    assert (scores.mean_object_iou, scores.mean_background_iou) == (6 / 12, 13 / 19)
    assert scores.mean_total_iou == pytest.approx(0.592, abs=5e-4)
    assert scores.nothing_total_iou == pytest.approx(16 / 25 / 2)


def test_nothing_against_nothing_is_counted_but_not_scored():
    empty, one = [[0, 0]], [[0, 1]]
    scores = scores_of((empty, empty), (one, one))
    assert (scores.mean_object_iou, scores.undefined_fields) == (1, 1)
    assert np.isnan(scores_of((empty, empty)).iou)
    assert scores_of((empty, one)).iou == 0


@given(st.integers(0, 2**32 - 1))
def test_scores_agree_with_slow_ones(seed):
    random = np.random.default_rng(seed)
    truth = random.integers(0, 9, (6, 6))
    predicted = np.where(random.random((6, 6)) < 0.35, random.integers(0, 9, (6, 6)), truth)
    pairs = [(truth == a, predicted == b) for a in range(1, 9) for b in range(1, 9)]
    assert object_counts(truth, predicted)["matched_objects"] == sum(
        2 * (a & b).sum() > (a | b).sum() for a, b in pairs
    )
    assert scores_of((truth, predicted)).iou == pytest.approx(jaccard_score(truth.ravel() > 0, predicted.ravel() > 0))


def test_folding_the_kernel_is_folding_the_image():
    images, layer = torch.rand(2, 3, 8, 12), FoldingConvolution(12, 5, 3, padding=1)
    folded = torch.nn.functional.pixel_unshuffle(images, 2)
    assert torch.allclose(layer(images), torch.nn.Conv2d.forward(layer, folded), atol=1e-5)


@pytest.mark.parametrize("network", ["small_unet", "unet"])
def test_folded_normalisation_predicts_the_same(network):
    model, image = trained(examples(3, side=40), network)[0], INTAKE.prepare(brightfield(scene()))[0]
    before = probabilities_of(model, image, CPU, True)
    fold_normalisation(model.network)
    assert np.allclose(probabilities_of(model, image, CPU, True), before, atol=1e-4)
