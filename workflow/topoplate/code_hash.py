"""Hashes of the code that a job runs. Snakemake watches a rule's script, but not the modules that the script imports.

A hash covers syntax trees, so comments, docstrings and formatting do not change it.
"""

import ast
import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import NamedTuple

from topoplate.locations import LIBRARY, WORKFLOW

PACKAGE_NAME = LIBRARY.name
_DOCUMENTED_NODES = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


class _Import(NamedTuple):
    module: str  # an absolute, dotted name
    name: str | None  # what is taken from the module; None for the module itself
    alias: str  # the name that the import binds


class _ParsedSource(NamedTuple):
    digest: bytes
    imports: tuple[_Import, ...]


@cache
def _parse_source(path: Path) -> _ParsedSource:
    tree = ast.parse(path.read_bytes(), path)
    imports = []
    for node in _walk_statements(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            imports += _list_imports(node, path)
        elif isinstance(node, _DOCUMENTED_NODES) and ast.get_docstring(node, clean=False) is not None:
            del node.body[0]
    library_imports = tuple(entry for entry in imports if entry.module.partition(".")[0] == PACKAGE_NAME)
    # Unlike ast.dump, ast.unparse gives the same text in each Python version that Snakemake may run on.
    return _ParsedSource(hashlib.sha256(ast.unparse(tree).encode()).digest(), library_imports)


def _walk_statements(node: ast.AST) -> Iterator[ast.AST]:
    """Like `ast.walk` without the expressions, which are most of the nodes and hold no import or docstring."""
    yield node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield from _walk_statements(child)


def _list_imports(node: ast.Import | ast.ImportFrom, path: Path) -> list[_Import]:
    if isinstance(node, ast.Import):
        return [_Import(alias.name, None, alias.asname or alias.name) for alias in node.names]
    module = node.module or ""
    if node.level:
        package = ".".join(path.parent.relative_to(LIBRARY.parent).parts)
        module = resolve_name("." * node.level + module, package)
    return [_Import(module, alias.name, alias.asname or alias.name) for alias in node.names]


@cache
def _find_module_path(module: str) -> Path | None:
    stem = LIBRARY.parent.joinpath(*module.split("."))
    return next((path for path in (stem.with_suffix(".py"), stem / "__init__.py") if path.is_file()), None)


def _resolve_import(entry: _Import) -> Path | None:
    """Return the file that defines what is imported. A name that a package re-exports leads to its source alone."""
    path = _find_module_path(entry.module)
    if entry.name is None or path is None or path.name != "__init__.py":
        return path
    if submodule_path := _find_module_path(f"{entry.module}.{entry.name}"):
        return submodule_path
    reexport = next((other for other in _parse_source(path).imports if other.alias == entry.name), None)
    return _resolve_import(reexport) if reexport else path


@cache
def _list_direct_dependencies(path: Path) -> frozenset[Path]:
    return frozenset(filter(None, map(_resolve_import, _parse_source(path).imports)))


def find_imported_modules(source_path: Path) -> list[Path]:
    """Return every library module that a Python file imports, directly or not, at any point of its code."""
    found_paths: set[Path] = set()
    pending_paths = set(_list_direct_dependencies(source_path))
    while pending_paths:
        found_paths.add(path := pending_paths.pop())
        pending_paths |= _list_direct_dependencies(path) - found_paths
    return sorted(found_paths)


def _hash_files(paths: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(_parse_source(path).digest for path in paths)).hexdigest()[:16]


def hash_source(script_name: str) -> str:
    """Hash a script of workflow/scripts together with the library modules that it imports."""
    script_path = WORKFLOW / "scripts" / f"{script_name}.py"
    return _hash_files([script_path, *find_imported_modules(script_path)])


@cache
def hash_library() -> str:
    return _hash_files(sorted(LIBRARY.rglob("*.py")))
