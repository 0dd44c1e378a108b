import re
from pathlib import Path

import pytest

from topoplate.baselines import NETWORKS
from topoplate.classification.classifiers import CLASSIFIERS
from topoplate.config import checked, load_config, schema
from topoplate.errors import UserError
from topoplate.locations import ROOT
from topoplate.topology.feature_sets import COLUMNS


def loaded(text, **overrides):
    Path("c.yaml").write_text(text, encoding="utf-8")
    return load_config(["c.yaml"], overrides)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("clasify: {}", 'unknown key "clasify". Did you mean "classify"'),
        ("plates: {channels: {nucleus: ch1}}", 'unknown key "plates.channels.nucleus". Did you mean "nuclei"'),
        ("experiments: {brightfield: {step: 5}}", 'unknown key "experiments.brightfield.step"'),
        ("classify: {folds: 1}", 'classify.folds is "1"'),
        ("classify: {folds: many}", 'classify.folds is "many"'),
        ("classify: {features: [topolgy]}", 'Did you mean "topology"'),
        ("plates: {pixel_size_um: '0,6'}", 'plates.pixel_size_um is "0,6"'),
        ("plates: {pixel_size_um: nan}", 'plates.pixel_size_um is "nan"'),
        ("plates: {images: }", "plates.images is empty"),
        ("plates: data", 'plates is "data"'),
        ("plates:\n\timages: x", "not valid YAML"),
        ("classify: {features: topology, classifiers: tda_cnn}", "none of classify.classifiers takes"),
        ("paper: {plates: {figure_1: {kind: barcodes}}}", 'Did you mean "barcode"'),
        ("experiments: {x: {encoder: resnet43}}", 'Did you mean "resnet34"'),
        ("split: {test_share: 0.95}", "leave nothing for training"),
        ("gpus: -1", "gpus"),
        ("public: {}", "name"),
        ("experiments: {../up: {}}", "experiments"),
        ("seed: 1\nseed: 2", '"seed" is given twice'),
    ],
)
def test_a_mistake_is_refused_by_name(text, message):
    with pytest.raises(UserError, match=re.escape(message)):
        loaded(text)


def test_text_stays_text():
    config = loaded("plates: {include: {plate: [010, 1e3], treated: no}, channels: {nuclei: 1}}")
    assert config["plates"]["include"] == {"plate": ["010", "1e3"], "treated": ["no"]}
    assert config["plates"]["channels"] == {"nuclei": ["1"]}


def test_overrides_arrive_as_text_and_win():
    config = loaded("classify: {label: a, folds: 4}", classify={"folds": "3"}, experiments={"x": {"flips": "false"}})
    assert (config["classify"]["label"], config["classify"]["folds"]) == ("a", 3)
    assert config["experiments"]["x"]["flips"] is False


@pytest.mark.parametrize("path", sorted((ROOT / "config").glob("*.yaml")), ids=lambda path: path.name)
def test_shipped_configs_are_valid(path):
    assert load_config([path])["results"].startswith("results/")


def test_the_schema_offers_what_the_library_has():
    defaults = checked({})["classify"]
    assert {*defaults["features"], "count", "count_area", "topology_with_counts"} == set(COLUMNS)
    assert set(defaults["classifiers"]) == set(CLASSIFIERS)
    offered = {
        name: schema()["properties"]["classify"]["properties"][name]["items"]["enum"]
        for name in ("features", "classifiers")
    }
    assert {*offered["features"], "count", "count_area", "topology_with_counts"} == {*COLUMNS, "giotto"}
    assert set(offered["classifiers"]) == {*CLASSIFIERS, *NETWORKS}


def test_the_manual_names_every_key():
    def keys(rules):
        for name, rule in rules.get("properties", {}).items():
            yield name
            yield from keys(rule)
        if isinstance(other := rules.get("additionalProperties"), dict):
            yield from keys(other)

    manual = (ROOT / "config" / "README.md").read_text()
    assert [key for key in keys(schema()) if not re.search(rf"[`.]{key}[`.:]", manual)] == []
