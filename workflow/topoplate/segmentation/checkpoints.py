"""The state of an unfinished training, kept so that a killed job need not start again."""

import hashlib
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from topoplate.files import replacing

MOST_SAVING_SHARE = 0.05  # of a run's time


def fingerprint(settings: object, files: Iterable[str]) -> str:
    stamps = [(Path(path).stat().st_size, Path(path).stat().st_mtime_ns) for path in files]
    return hashlib.sha256(repr((settings, stamps)).encode()).hexdigest()


@dataclass
class Checkpoint:
    path: Path
    fingerprint: str  # of all that decides the result; a state with another is never resumed
    due: float = 0

    def load(self) -> dict[str, Any] | None:
        saved = torch.load(self.path, map_location="cpu", weights_only=True) if self.path.exists() else {}
        return saved["state"] if saved.get("fingerprint") == self.fingerprint else None

    def save_if_due(self, state: dict[str, Any]) -> None:
        if (start := time.monotonic()) >= self.due:
            with replacing(self.path) as draft:
                torch.save({"fingerprint": self.fingerprint, "state": state}, draft)
            self.due = start + (time.monotonic() - start) / MOST_SAVING_SHARE
