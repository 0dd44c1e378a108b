"""Reading and checking the config. The schema is the only source of keys and defaults."""

import copy
import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import jsonschema
import yaml

from topoplate.baselines import IMAGES, takes
from topoplate.errors import UserError, did_you_mean, listed
from topoplate.files import expand_home
from topoplate.locations import WORKFLOW
from topoplate.settings import Config


class TextLoader(yaml.SafeLoader):
    """Leaves values as text until the schema gives their type: plate 010 is not 8, and label "no" is not false."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        names = [key.value for key, _ in node.value]
        for key, _ in node.value:
            if names.count(key.value) > 1:
                raise UserError(f'{key.start_mark.name}: "{key.value}" is given twice. Join the two entries into one.')
        return super().construct_mapping(node, deep)


for kind in ("bool", "int", "float", "timestamp"):
    TextLoader.add_constructor(f"tag:yaml.org,2002:{kind}", TextLoader.construct_scalar)


@cache
def schema() -> Config:
    return yaml.load((WORKFLOW / "schemas" / "config.schema.yaml").read_bytes(), yaml.CSafeLoader)


def merged(base: Mapping, overrides: Mapping) -> Config:
    result = dict(base)
    for key, value in overrides.items():
        both_sections = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
        result[key] = merged(result[key], value) if both_sections else value
    return result


def typed_scalar(value: Any, types: list[str]) -> Any:
    if not isinstance(value, str):
        return str(value) if types == ["string"] and isinstance(value, int | float) else value
    if "boolean" in types and value.lower() in ("true", "yes", "false", "no"):
        return value.lower() in ("true", "yes")
    for name, convert in (("integer", int), ("number", float)):
        if name in types:
            with suppress(ValueError):
                if math.isfinite(number := convert(value)):
                    return number
    return value


def completed(value: Any, rules: Mapping, where: str) -> Any:
    """Give values their types, fill in defaults and refuse unknown keys."""
    types = rules["type"] if isinstance(rules["type"], list) else [rules["type"]]
    if "array" in types and value is not None and not isinstance(value, Mapping):
        return [completed(item, rules["items"], where) for item in (value if isinstance(value, list) else [value])]
    if "object" in types and (value is None or isinstance(value, Mapping)):
        known, other = rules.get("properties", {}), rules.get("additionalProperties")
        defaults = {key: copy.deepcopy(rule["default"]) for key, rule in known.items() if "default" in rule}
        section = {}
        for key, item in (defaults | dict(value or {})).items():
            name = f"{where}.{key}".lstrip(".")
            if not (rule := known.get(key, other)):
                place = f'"{where}" takes' if where else "The config takes"
                raise UserError(
                    f'config: unknown key "{name}".{did_you_mean(key, known)} {place}: {listed(known, 20)}.'
                )
            section[key] = completed(item, rule, name)
        return section
    value = typed_scalar(value, types)
    return expand_home(value) if rules.get("format") == "path" and isinstance(value, str) else value


def _list_paths(value: Any, rules: Mapping) -> Iterator[str]:
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from _list_paths(item, rules.get("properties", {}).get(key) or rules["additionalProperties"])
    elif isinstance(value, list):
        for item in value:
            yield from _list_paths(item, rules["items"])
    elif rules.get("format") == "path":
        yield value


def list_input_paths(config: Config) -> list[str]:
    """Return every file and directory that a validated config names, except `results`."""
    return list(_list_paths({key: value for key, value in config.items() if key != "results"}, schema()))


def checked(given: Mapping) -> Config:
    config = completed(given, schema(), "")
    for error in jsonschema.Draft202012Validator(schema()).iter_errors(config):
        name = ".".join(str(part) for part in error.absolute_path if not isinstance(part, int))
        if error.validator in ("required", "minItems") or "propertyNames" in error.schema_path:
            raise UserError(f"config: {name}: {error.message}.")
        choices = error.schema.get("enum", [])
        wanted = f"one of: {listed(choices, 20)}" if choices else error.schema.get("title", "a section of keys")
        found = "empty" if error.instance is None else f'"{error.instance}"'
        raise UserError(f"config: {name} is {found}, but must be {wanted}.{did_you_mean(error.instance, choices)}")
    config["results"] = str(Path(config["results"]))  # Snakemake compares paths as text
    if config["split"]["test_share"] + config["split"]["validation_share"] >= 1:
        raise UserError("config: split.test_share and split.validation_share leave nothing for training.")
    classify = config["classify"]
    if not any(takes(kind, name) for kind in classify["classifiers"] for name in (*classify["features"], IMAGES)):
        raise UserError(
            "config: none of classify.classifiers takes any of classify.features. "
            "tda_cnn takes silhouettes, landscapes and signatures, and image_cnn the images alone."
        )
    return config


def load_config(files: Iterable[str | Path], overrides: Mapping | None = None) -> Config:
    given: Config = {}
    for path in files:
        try:
            with Path(path).open("rb") as file:
                content = yaml.load(file, TextLoader) or {}
        except yaml.YAMLError as error:
            raise UserError(f"The config is not valid YAML: {' '.join(str(error).split())}.") from None
        if not isinstance(content, Mapping):
            raise UserError(f'{path} holds no settings. Each line should read like "key: value".')
        given = merged(given, content)
    return checked(merged(given, overrides or {}))
