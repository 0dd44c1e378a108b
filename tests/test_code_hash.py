"""A job's code hash changes with the code that it can run, and with nothing else."""

from pathlib import Path

import pytest

from topoplate import code_hash

SOURCES = {
    "topoplate/__init__.py": "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from .math import add as plus",
    "topoplate/math/__init__.py": "from topoplate.math.sums import add\nfrom .products import multiply",
    "topoplate/math/sums.py": '"""Sums."""\ndef add(a, b):\n    """Add."""\n    from .. import late\n    return a + b',
    "topoplate/math/products.py": "import numpy\nfrom . import sums\ndef multiply(a, b):\n    return a * b",
    "topoplate/late.py": "import topoplate.math.sums\nLIMIT = 1",
    "topoplate/unused.py": "LIMIT = 1",
    "scripts/job.py": "from topoplate import plus",
}


@pytest.fixture
def hash_with(monkeypatch, tmp_path):
    """Return a function that writes the sources with one replacement, and hashes the script."""
    monkeypatch.setattr(code_hash, "WORKFLOW", tmp_path)
    monkeypatch.setattr(code_hash, "LIBRARY", tmp_path / "topoplate")

    def write_and_hash(changed_path=None, old_text="", new_text=""):
        for name, text in SOURCES.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            assert name != changed_path or old_text in text
            Path(name).write_text(text.replace(old_text, new_text) if name == changed_path else text)
        clear_caches()
        return code_hash.hash_source("job")

    yield write_and_hash
    clear_caches()


def clear_caches():
    for value in vars(code_hash).values():
        if hasattr(value, "cache_clear"):
            value.cache_clear()


@pytest.mark.parametrize(
    "change",
    [
        ("topoplate/math/sums.py", "Sums.", "Another docstring."),
        ("topoplate/math/sums.py", '    """Add."""\n', ""),
        ("topoplate/math/sums.py", "a + b", "(\n        a  # a comment\n        + b\n    )"),
        ("topoplate/math/products.py", "a * b", "b * a"),  # re-exported beside `add`, but not imported
        ("topoplate/unused.py", "1", "2"),
    ],
)
def test_the_hash_ignores_comments_docstrings_formatting_and_other_modules(hash_with, change):
    assert hash_with(*change) == hash_with()


@pytest.mark.parametrize(
    "change",
    [
        ("topoplate/math/sums.py", "a + b", "a - b"),
        ("topoplate/math/sums.py", "return a + b", 'return "text that is no docstring"'),
        ("topoplate/late.py", "1", "2"),
        ("topoplate/__init__.py", "add as", "multiply as"),
        ("scripts/job.py", "plus", "plus\nplus(1, 2)"),
    ],
)
def test_the_hash_follows_reexports_and_late_and_relative_imports(hash_with, change):
    assert hash_with(*change) != hash_with()


@pytest.mark.parametrize(
    ("statement", "expected_names"),
    [
        ("from topoplate.math import multiply", {"products", "sums", "late"}),
        ("from topoplate import unused", {"unused"}),
        ("import topoplate.unused as other", {"unused"}),
        ("import topoplate as tp", {"__init__", "sums", "late"}),
        ("from topoplate.math import *", {"__init__", "products", "sums", "late"}),
        ("import topoplatelike\ntext = 'from topoplate.unused import LIMIT'", set()),
    ],
)
def test_each_form_of_import_is_resolved(hash_with, tmp_path, statement, expected_names):
    hash_with("scripts/job.py", "from topoplate import plus", statement)
    assert {path.stem for path in code_hash.find_imported_modules(tmp_path / "scripts/job.py")} == expected_names
