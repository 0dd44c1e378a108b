"""List the versions in an environment. This also runs in giotto-tda's, so it imports nothing of topoplate."""

import json
import platform
from importlib.metadata import distributions
from pathlib import Path

# In reverse, so that a package that is on the path twice gets the version that is imported.
packages = {package.name.lower(): package.version for package in reversed(list(distributions())) if package.name}
versions = {"python": platform.python_version()} | dict(sorted(packages.items()))
Path(snakemake.output.versions).write_text(json.dumps(versions, indent=2) + "\n", encoding="utf-8")
