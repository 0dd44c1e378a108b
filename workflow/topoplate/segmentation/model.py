"""A trained network with all that is needed to apply it: weights.safetensors and model.json in one folder."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import nn

from topoplate.files import replacing
from topoplate.results import write_json
from topoplate.segmentation.inputs import Intake
from topoplate.segmentation.model_card import CARD, FORMAT_VERSION, WEIGHTS, damaged, read_card
from topoplate.segmentation.networks import build_network
from topoplate.segmentation.registration import Registration


@dataclass(frozen=True)
class Design:
    network: str
    encoder: str
    channels: int
    classes: tuple[str, ...]
    width: int

    def build(self) -> nn.Module:
        return build_network(self.network, self.encoder, self.width, self.channels, 1 + len(self.classes))


@dataclass(frozen=True)
class Model:
    network: nn.Module
    design: Design
    intake: Intake
    registration: Registration
    record: dict[str, Any]  # how it was trained
    experience: dict[str, Any]  # the channels, wells and looks of what it learnt from

    @property
    def planes(self) -> int:
        return self.design.channels // self.intake.channels_per_plane

    def save(self, folder: Path, simulated: bool = False) -> None:
        origin = {"data": "simulated" if simulated else "real"}
        weights = {
            name: tensor.detach().cpu().contiguous().clone() for name, tensor in self.network.state_dict().items()
        }
        with replacing(folder / WEIGHTS) as draft:
            save_file(weights, draft, origin)
        parts = {
            "design": asdict(self.design),
            "intake": asdict(self.intake),
            "registration": self.registration.terms,
            "training": self.record,
            "experience": self.experience,
        }
        write_json({"format_version": FORMAT_VERSION} | origin | parts, folder / CARD)

    @classmethod
    def load(cls, folder: Path) -> "Model":
        facts = read_card(folder)
        design = Design(**facts["design"] | {"classes": tuple(facts["design"]["classes"])})
        network = design.build()
        try:
            network.load_state_dict(load_file(folder / WEIGHTS))
        except (SafetensorError, RuntimeError):
            raise damaged(folder / WEIGHTS) from None
        return cls(
            network.eval(),
            design,
            Intake(**facts["intake"]),
            Registration(tuple(facts["registration"])),
            facts["training"],
            facts["experience"],
        )
