"""What a run was made with."""

from typing import Any

from topoplate import __version__
from topoplate.locations import ROOT
from topoplate.planning.site import output_of


def commit() -> str | None:
    """Of a checkout, with "-dirty" if it has been edited."""
    if not (ROOT / ".git").exists():
        return None
    return "".join(output_of("git", "-C", str(ROOT), "describe", "--always", "--dirty", "--abbrev=40")) or None


def provenance(config: dict[str, Any], run: dict[str, Any], environments: dict[str, dict[str, str]]) -> dict[str, Any]:
    versions = {"versions": environments.pop("analysis")} | {
        f"versions_{name}": own for name, own in environments.items()
    }
    return {"seed": config["seed"], "topoplate": __version__} | run | {"config": config} | versions
