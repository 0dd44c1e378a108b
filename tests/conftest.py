import os
import re

import pytest
from hypothesis import settings

os.environ.setdefault("GOMP_SPINCOUNT", "300")  # as for jobs: two test files run at a time and share the cores
settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")
pytest.register_assert_rewrite("helpers")


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True, scope="session")
def fail_on_deprecations_in_jobs(tmp_path_factory):
    """pytest's warning filters do not reach the workflow's jobs, so their logs are searched after the last test."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONWARNINGS", "default::DeprecationWarning")
        yield
    log_paths = [
        path for path in tmp_path_factory.getbasetemp().glob("*/**/logs/**/*.log") if "giotto" not in path.parts
    ]
    pattern = r".*(?:Deprecation|Future|Pandas\d)Warning: .*"
    assert {line for path in log_paths for line in re.findall(pattern, path.read_text())} == set()
