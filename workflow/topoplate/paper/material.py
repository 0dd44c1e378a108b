"""What a table or figure is made from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from topoplate.plates.selection import Selection
from topoplate.results import read_json, read_result


@dataclass(frozen=True)
class Material:
    files: Mapping[str, Any]  # the results that it needs, by name
    entry: Mapping[str, Any]  # its part of the config
    seed: int = 0
    simulated: bool = False
    label: str | None = None
    group_by: str = ""
    truth_rule: str = ""
    tasks: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    channels: Mapping[str, tuple[str, int]] = field(default_factory=dict)
    pictures: Mapping[str, Selection] = field(default_factory=dict)
    listings: Mapping[str, str] = field(default_factory=dict)
    only: list[tuple[str, str]] = field(default_factory=list)  # if not all test fields, by plate id and key
    pairs: list[tuple[str, str]] = field(default_factory=list)

    def models(self) -> dict[str, dict[str, Any]]:
        return {Path(path).parent.name: read_json(path) for path in self.files["models"]}

    def histories(self) -> dict[str, pd.DataFrame]:
        return {Path(path).parent.name: read_result(path) for path in self.files["histories"]}
