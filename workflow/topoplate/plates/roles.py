"""Which channel plays which role."""

import re
from collections.abc import Mapping, Sequence

import pandas as pd

from topoplate.errors import UserError, did_you_mean, listed
from topoplate.plates.channels import BRIGHTFIELD, NUCLEI

# The first match wins, so that "TL-Brightfield - DAPI" is brightfield. A dye's name beats a filter's.
DYES = {
    BRIGHTFIELD: r"bright ?field|bf|^tl|transmi(tted|ssion)|phase ?contrast|dic|dpc|^(trans|ph|phase)( \d+)?$",
    NUCLEI: r"dapi|hoechst|hoescht|dna|nuclei|nucleus|nuclear|draq|h ?2 ?b",
    "mitochondria": r"mito(tracker|chondri[a-z]+)?",
    "actin": r"actin|phalloidin|agp",
    "er": r"er|concanavalin|con ?a",
}
FILTERS = {"mitochondria": r"cy ?5(?! ?\d)", "er": r"fitc", "actin": r"ds ?red"}
NOT_A_ROLE = r"gamma|damage|edu|brdu|phospho|ph ?h? ?3|mask|outlines?|labels?"


def role_by_name(name: str) -> tuple[str, int] | None:
    """The role that a channel's name suggests, and how weakly: 0 is the role's own name, 1 a dye, 2 a filter."""
    if name.lower() in DYES:
        return name.lower(), 0
    words = re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)", " ", name)).lower()
    if re.search(rf"\b({NOT_A_ROLE})\b", words):
        return None
    for weakness, patterns in enumerate((DYES, FILTERS), 1):
        for role, pattern in patterns.items():
            if re.search(rf"\b({pattern})\b", words):
                return role, weakness
    return None


def is_called(wanted: str, name: str, alias: str) -> int:
    """2 for the channel's name or alias, 1 for its number or its emission filter, else 0."""
    if wanted.casefold() in (name.casefold(), alias.casefold()):
        return 2
    numbered = re.fullmatch(r"[a-z]{0,2}0*(\d+)", name.lower())
    transmitted = name.upper().startswith("TL-")
    short = (alias or name).split(" - ")[0 if transmitted else -1]
    return int(wanted.casefold() == short.casefold() or bool(numbered and numbered[1] == (wanted.lstrip("0") or "0")))


def assign_roles(channels: Sequence[tuple[str, str]], given: Mapping[str, list[str]]) -> dict[str, tuple[str, int]]:
    """For one plate's (name, alias) pairs: each name's role and its place among the channels of that role."""
    roles: dict[str, tuple[str, int]] = {}
    for role, wanted_names in given.items():
        for place, wanted in enumerate(wanted_names):
            fits = {name: is_called(wanted, name, alias) for name, alias in channels}
            best = [name for name, fit in fits.items() if fit and fit == max(fits.values())]
            if len(best) > 1 and role != BRIGHTFIELD:
                raise UserError(f'config: plates.channels.{role} is "{wanted}", which could be {listed(best)}.')
            for name in best:
                if roles.setdefault(name, (role, place)) != (role, place):
                    raise UserError(f'config: plates.channels gives channel "{name}" twice.')
    guesses = {name: role_by_name(name) or role_by_name(alias) for name, alias in channels if name not in roles}
    settled = {role for role, _ in roles.values()}
    for role in DYES.keys() - settled:
        claims = {name: guess[1] for name, guess in guesses.items() if guess and guess[0] == role}
        if role in given:  # the config names another channel, so only the role's own name still counts
            claims = {name: weakness for name, weakness in claims.items() if not weakness}
        best = [name for name in claims if role == BRIGHTFIELD or claims[name] == min(claims.values())]
        if role == BRIGHTFIELD or len({name.lower() for name in best}) == 1:
            roles |= {name: (role, place) for place, name in enumerate(best)}
    return roles


def described(channels: pd.DataFrame) -> list[str]:
    pairs = channels[["name", "alias"]].drop_duplicates().sort_values("name").to_numpy()
    return [f"{name} ({alias})" if alias and alias not in name else name for name, alias in pairs]


def any_called(wanted_names: Sequence[str], images: pd.DataFrame) -> bool:
    channels = images[["name", "alias"]].drop_duplicates().to_numpy()
    return any(is_called(wanted, name, alias) for wanted in wanted_names for name, alias in channels)


def with_roles(images: pd.DataFrame, given: Mapping[str, list[str]]) -> pd.DataFrame:
    """Add `channel`: the role where one is known, else the name. Brightfield channels become its focal planes."""
    channels = images[["plate", "name", "alias"]].drop_duplicates(["plate", "name"]).sort_values("name")
    for role, wanted_names in given.items():
        for wanted in wanted_names:
            if not any_called([wanted], channels):
                raise UserError(
                    f'config: plates.channels.{role} is "{wanted}", but the channels are: '
                    f"{listed(described(channels))}.{did_you_mean(wanted, channels['name'])}"
                )
    rows = []
    for plate, own in channels.groupby("plate"):
        roles = assign_roles(list(zip(own["name"], own["alias"], strict=True)), given)
        for name in own["name"]:
            # A name must not pass for a role that another channel has.
            unassigned = f"{name} (unused)" if name in DYES else name
            rows.append((plate, name, *roles.get(name, (unassigned, 0))))
    roles_table = pd.DataFrame(rows, columns=["plate", "name", "channel", "place"])
    images = images.join(roles_table.set_index(["plate", "name"]), on=["plate", "name"])
    brightfield = images[images["channel"] == BRIGHTFIELD]
    for _, planes in brightfield.groupby("plate"):
        if planes["name"].nunique() > 1:
            images.loc[planes.index, "z"] = planes.groupby(["place", "name", "z"]).ngroup() + 1
    return images.drop(columns="place")


def missing_role(role: str, found: list[str], needed_by: str) -> UserError:
    example = found[0].split(" (")[0] if found else "ch1"
    return UserError(
        f'{needed_by} needs a "{role}" channel, and none is recognised among: {listed(found)}. '
        f'Name it in the config, as in  plates: {{channels: {{{role}: "{example}"}}}}'
    )
