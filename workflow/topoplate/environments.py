"""The software environments, derived from the versions in pyproject.toml.

`python -m topoplate.environments NAME` prints an environment's requirements, which is how ./run installs its own.
"""

import json
import re
import shutil
import sys
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from topoplate.errors import UserError, listed
from topoplate.files import write_text
from topoplate.locations import ROOT

JOB_MODULES = ("cv2", "gudhi", "h5py", "skimage", "sklearn")  # a sample of the analysis environment


@cache
def _read_pyproject() -> dict[str, Any]:
    return tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))


def _read_python_version() -> str:
    return (ROOT / ".python-version").read_text(encoding="utf-8").strip()


def _get_definition(environment_name: str) -> dict[str, Any]:
    return _read_pyproject()["tool"]["topoplate"]["environments"][environment_name]


def get_package_name(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement, maxsplit=1)[0]


def list_requirements(environment_name: str) -> list[str]:
    """Return the environment's pinned pip requirements."""
    pyproject, definition = _read_pyproject(), _get_definition(environment_name)
    dependencies = {get_package_name(requirement): requirement for requirement in pyproject["project"]["dependencies"]}
    included_names = definition.get("include", dependencies)
    requirements = [dependencies[name] for name in included_names if name not in definition.get("exclude", [])]
    if "group" in definition:
        requirements += pyproject["dependency-groups"][definition["group"]]
    return requirements + definition.get("extra", [])


def format_conda_environment(environment_name: str) -> str:
    """Return a conda environment file, as JSON, which is valid YAML. Python is conda-forge's, and the rest is pip's."""
    python_version = _get_definition(environment_name).get("python", _read_python_version())
    dependencies = [f"python={python_version}", "pip", {"pip": list_requirements(environment_name)}]
    return json.dumps({"channels": ["conda-forge"], "dependencies": dependencies}, indent=2) + "\n"


def write_conda_environment(environment_name: str, output_directory: Path) -> str:
    """Return the path of the environment's file. A current file is not rewritten, since running jobs read it."""
    path = output_directory.absolute() / f"{environment_name}.yaml"
    content = format_conda_environment(environment_name)
    if not path.exists() or path.read_text(encoding="utf-8") != content:
        write_text(content, path)
    return str(path)


@contextmanager
def explain_missing_package() -> Iterator[None]:
    """Turn the absence of a package that planning imports into a UserError that says how to install it."""
    try:
        yield
    except ModuleNotFoundError as error:
        requirements = {get_package_name(requirement): requirement for requirement in list_requirements("launcher")}
        if (package_name := str(error.name).replace("_", "-")) not in requirements:
            raise
        raise UserError(
            f"Planning this run needs the package {package_name}, which is not installed beside Snakemake. Run  "
            f"pip install {requirements[package_name]}  or use ./run in place of snakemake, which installs it."
        ) from None


def describe_missing_software(uses_conda: bool) -> str:
    """Return why no job could run and how to fix that, or "" if jobs can run."""
    missing_modules = [name for name in JOB_MODULES if not find_spec(name)]
    has_conda = shutil.which("conda") is not None
    if has_conda if uses_conda else not missing_modules:
        return ""
    if has_conda:
        problem = f"Jobs need libraries that are not installed beside Snakemake ({listed(missing_modules)})."
        conda_remedy = "add  --sdm conda"
    else:
        problem = "Jobs get their libraries from conda, and there is no conda on PATH (micromamba does not count)."
        conda_remedy = "install conda 24.7.1 or later (Miniforge, or your cluster's module) and add  --sdm conda"
    return (
        f"{problem} Use {ROOT / 'run'} in place of snakemake, which installs all that is missing; or {conda_remedy}; "
        f"or run  pip install {ROOT}  in Python {_read_python_version()} and leave out --sdm conda."
    )


if __name__ == "__main__":
    print(*list_requirements(sys.argv[1]), sep="\n")
