import ast
import re
import tomllib
from pathlib import Path

import yaml

from helpers import incell, save, snakemake
from topoplate.code_hash import find_imported_modules
from topoplate.environments import format_conda_environment, list_requirements
from topoplate.locations import LIBRARY, ROOT, WORKFLOW

PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
SCRIPTS = [path.stem for path in (WORKFLOW / "scripts").glob("*.py")]


def list_script_modules(script_name):
    return find_imported_modules(WORKFLOW / "scripts" / f"{script_name}.py")


def test_only_network_jobs_need_torch():
    def needs_torch(script):
        return any(
            re.search(r"^(import|from) torch", path.read_text(), re.MULTILINE) for path in list_script_modules(script)
        )

    assert set(filter(needs_torch, SCRIPTS)) == {
        "train_network",
        "predict_fields",
        "cross_validate_cnn",
    }


def test_no_job_needs_the_libraries_that_only_the_launcher_has():
    assert [script for script in SCRIPTS if LIBRARY / "config.py" in list_script_modules(script)] == []


def test_giottos_environment_runs_no_code_of_the_library():
    assert list_script_modules("vectorise_giotto") == list_script_modules("list_packages") == []


def test_every_dependency_is_pinned_and_only_network_jobs_install_torch():
    requirements = list_requirements("test")
    assert all(re.match(r"[\w\[\]-]+==[\d.]+(;|$)", requirement) for requirement in requirements)
    for name in ("launcher", "analysis", "torch"):
        assert set(list_requirements(name)) <= set(requirements)
    names = [
        name for name in ("launcher", "analysis", "giotto", "torch") if "torch==" in format_conda_environment(name)
    ]
    assert names == ["torch"]
    python_version = (ROOT / ".python-version").read_text().strip()
    assert PYPROJECT["project"]["requires-python"] == f"=={python_version}.*"
    assert yaml.safe_load(format_conda_environment("analysis"))["dependencies"][0] == f"python={python_version}"


def test_a_run_without_a_network_does_not_install_torch():
    save(f"plates/{incell('A01')}")
    output = snakemake("fetch", "--dry-run", config={"plates": {"images": "plates"}})
    assert "list_packages" in output
    assert "torch" not in output


def expand_braces(pattern):
    if not (match := re.search(r"\{(.*?)\}", pattern)):
        return [pattern]
    return [pattern.replace(match[0], choice) for choice in match[1].split(",")]


def test_planning_and_the_networks_are_linted_as_python_3_12():
    patterns = PYPROJECT["tool"]["ruff"]["per-file-target-version"]
    linted = {path for pattern in patterns for expanded in expand_braces(pattern) for path in ROOT.glob(expanded)}
    rules = "\n".join(path.read_text() for path in (WORKFLOW / "rules").glob("*.smk"))
    rule_imports = Path("rule_imports.py")
    rule_imports.write_text("\n".join(re.findall(r"from topoplate\S* import \w+", rules)))
    scripts = [WORKFLOW / "scripts" / f"{name}.py" for name in ("train_network", "predict_fields")]
    modules = {module for path in [rule_imports.absolute(), *scripts] for module in find_imported_modules(path)}
    assert modules - linted == set()


def test_snakemake_on_python_3_12_can_parse_every_file_that_it_hashes():
    for path in [*LIBRARY.rglob("*.py"), *(WORKFLOW / "scripts").glob("*.py")]:
        assert ast.parse(path.read_bytes(), path, feature_version=(3, 12)).body
