"""The rules that keep the distributions in step and the imports pointing one way."""

import ast
import tomllib
from pathlib import Path

import pytest

import cnseg.plugin

ROOT = Path(__file__).parent.parent
PLUGINS = sorted(path.parent for path in ROOT.glob("plugins/*/pyproject.toml"))


def project(folder):
    return tomllib.loads((folder / "pyproject.toml").read_text())


def imports(folder):
    for path in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                yield path, node.module
            elif isinstance(node, ast.Import):
                yield from ((path, alias.name) for alias in node.names)


def test_the_full_distribution_is_the_core_plus_every_plugin():
    full, parts = project(ROOT), {folder: project(folder) for folder in (ROOT / "core", *PLUGINS)}
    points, packages, dependencies = {}, [], set()
    for folder, part in parts.items():
        points |= part["project"]["entry-points"]["cnseg"]
        wheel = part["tool"]["hatch"]["build"]["targets"]["wheel"]
        packages += [(folder / p).relative_to(ROOT).as_posix() for p in wheel["packages"]]
        dependencies |= set(part["project"]["dependencies"]) - {"cnseg"}
        assert part["project"]["version"] == cnseg.__version__
    assert full["project"]["entry-points"]["cnseg"] == points
    assert full["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"] == packages
    assert set(full["project"]["dependencies"]) == dependencies
    for key in ("name", "version", "scripts", "requires-python"):
        assert full["project"][key] == parts[ROOT / "core"]["project"][key]
    for extra, needs in parts[ROOT / "core"]["project"]["optional-dependencies"].items():
        assert full["project"]["optional-dependencies"][extra] == needs


@pytest.mark.parametrize("folder", PLUGINS, ids=lambda folder: folder.name)
def test_a_plugin_imports_one_module_of_the_core(folder):
    ours = {module for _, module in imports(folder / "src") if module.startswith("cnseg")}
    assert {m for m in ours if m.split(".")[0] != f"cnseg_{folder.name}"} == {"cnseg.plugin"}


def test_the_core_imports_no_plugin():
    assert not [found for found in imports(ROOT / "core/src") if found[1].startswith("cnseg_")]


@pytest.mark.parametrize("module", [cnseg, cnseg.plugin], ids=lambda module: module.__name__)
def test_every_public_name_is_listed_and_loads(module):
    assert {"CnsegError", "Sample"} < set(dir(module))
    assert not [name for name in dir(module) if getattr(module, name, None) is None]
