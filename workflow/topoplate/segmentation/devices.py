"""Where a network runs, and in which precision."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import distributed

from topoplate.errors import UserError


@dataclass(frozen=True)
class Device:
    kind: str  # cpu or cuda
    precision: str
    threads: int = 1  # of each process
    processes: int = 1  # that share one training
    rank: int = 0

    def __str__(self) -> str:
        return f"{self.kind} in {self.precision}" + (f", {self.processes} processes" if self.processes > 1 else "")

    @property
    def readers(self) -> int:
        """Processes that read ahead. On a processor they would take cores from the network."""
        return max(1, self.threads - 1) if self.kind == "cuda" else 0

    def activate(self) -> None:
        torch.set_num_threads(self.threads)
        if self.kind == "cuda":
            os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
            torch.use_deterministic_algorithms(True, warn_only=True)
            torch.utils.deterministic.fill_uninitialized_memory = False  # which would double the kernels launched
            try:
                torch.cuda.set_device(self.rank)
                torch.ones(1, device="cuda").sum().item()  # fails on a busy card, or one too old for this build
            except RuntimeError as error:
                raise unusable(str(error).splitlines()[0]) from None

    def autocast(self) -> torch.autocast:
        mixed = self.precision != "float32"
        return torch.autocast(self.kind, getattr(torch, self.precision) if mixed else None, enabled=mixed)

    def from_first(self, compute: Callable[[], Any]) -> Any:
        """What the first process computes, in all of them."""
        box = [compute() if self.rank == 0 else None]
        if self.processes > 1:
            distributed.broadcast_object_list(box)
        return box[0]


def processor_has_bfloat16() -> bool:
    """Torch would emulate it elsewhere, which is slower than float32."""
    description = Path("/proc/cpuinfo")
    return description.exists() and bool(re.search(r"\b(avx512|amx)_bf16\b", description.read_text()))


def unusable(cause: str) -> UserError:
    return UserError(f"This job was given a GPU, but torch cannot use it: {cause}. Mend that, or set gpus: 0.")


def choose_device(gpus: int, threads: int, precision: str = "auto", processes: int = 1) -> Device:
    """With several processes, each is left to activate its own."""
    if not gpus:
        kind, best = "cpu", "bfloat16" if processor_has_bfloat16() else "float32"
    elif not torch.version.cuda:
        raise unusable("it was built without CUDA")
    elif not torch.cuda.is_available():
        raise unusable("it finds no GPU, or no driver that is new enough")
    elif torch.cuda.device_count() < processes:
        raise unusable(f"it needs {processes}, and sees {torch.cuda.device_count()}")
    else:
        kind, best = "cuda", "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float16"
    device = Device(kind, best if precision == "auto" else precision, max(1, threads // processes), processes)
    if processes == 1:
        device.activate()
    return device
