"""model.json: what a saved network is and needs, read without torch."""

from pathlib import Path
from typing import Any

from topoplate.errors import UserError
from topoplate.results import read_json

FORMAT_VERSION = 3
MOST_ZOOM = 4  # either way
CARD, WEIGHTS = "model.json", "weights.safetensors"
# What each version added, with the values that the versions before it meant.
ADDED: dict[int, dict[str, dict[str, Any]]] = {
    2: {
        "design": {"width": 64},
        "intake": {"preprocessing": "flatten"},
        "training": {"loss": "dice_and_cross_entropy"},
    },
    3: {
        "intake": {"noise_floor": 0, "detail": False},
        "experience": {"channels": [], "wells": {}, "wells_known": False, "looks": {}},
    },
}


def upgraded(card: dict[str, Any]) -> dict[str, Any]:
    for version, parts in ADDED.items():
        if card["format_version"] < version:
            card = card | {name: meant | card.get(name, {}) for name, meant in parts.items()}
    return card


def read_card(folder: Path) -> dict[str, Any]:
    """In the present format, whichever it was saved in."""
    if missing := [name for name in (CARD, WEIGHTS) if not (folder / name).is_file()]:
        found = [*folder.glob(f"models/*/{CARD}"), *folder.glob(f"*/{CARD}"), *folder.parent.glob(CARD)]
        hint = f' Did you mean "{found[0].parent}"?' if found else " Name a folder such as results/models/brightfield."
        raise UserError(f"{folder} is no saved model: it has no {missing[0]}.{hint}")
    try:
        card = read_json(folder / CARD)
        if card["format_version"] > FORMAT_VERSION:
            raise UserError(f"The model in {folder} was made by a newer topoplate. Update topoplate to use it.")
        card = upgraded(card)
        if all(key in card[name] for parts in ADDED.values() for name, meant in parts.items() for key in meant):
            return card
    except (ValueError, KeyError, TypeError):
        pass
    raise damaged(folder / CARD)


def zoom_between(learnt: float | None, own: float | None, plate: str) -> float:
    """How many times larger things appear on a plate than in the training images, from their pixel sizes."""
    if not learnt:
        return 1.0
    problem = f"The network learnt from pixels of {learnt:g} µm, and"
    if not own:
        raise UserError(f"{problem} the files of {plate} do not state the size of theirs. Set plates.pixel_size_um.")
    if not 1 / MOST_ZOOM <= learnt / own <= MOST_ZOOM:
        raise UserError(
            f"{problem} those of {plate} have {own:g}. It can be rescaled {MOST_ZOOM} times at most. "
            "Check plates.pixel_size_um, or train anew."
        )
    return learnt / own


def damaged(path: Path) -> UserError:
    return UserError(f"{path} is damaged, or is not topoplate's. Copy the model's whole folder again.")
