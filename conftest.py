"""Fixtures for the core's tests and the plugins'."""

import sys
import tomllib
from pathlib import Path

import pytest
from hypothesis import settings

from cnseg.app.command_line import run
from cnseg.engine.registry import installed

TEMPORARY_PLUGINS = {"cnseg_jump", "cnseg_mine", "cnseg_theirs", "cnseg_old", "cnseg_toys"}

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of public data and reference results beside the checkout."""
    folder = Path(__file__).parent.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the shared data folder beside the checkout")
    return folder


@pytest.fixture
def cli(capsys):
    """Runs a command in this process; returns its exit status, output and error output."""

    def invoke(*arguments):
        status = run([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return invoke


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Does for one test what an editable install does: metadata, and the source on the path."""

    def install(pyproject, source):
        project = tomllib.loads(pyproject)["project"]
        info = tmp_path / "site" / f"{project['name'].replace('-', '_')}-0.1.0.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n")
        points = [f"{name} = {home}" for name, home in project["entry-points"]["cnseg"].items()]
        (info / "entry_points.txt").write_text("\n".join(["[cnseg]", *points]))
        monkeypatch.syspath_prepend(info.parent)
        monkeypatch.syspath_prepend(source)
        installed.cache_clear()

    yield install
    installed.cache_clear()
    for module in [name for name in sys.modules if name.split(".")[0] in TEMPORARY_PLUGINS]:
        del sys.modules[module]


@pytest.fixture
def counting(tmp_path_factory, monkeypatch):
    """Makes the toys of `harness_support` note their calls."""
    (path := tmp_path_factory.mktemp("calls") / "calls").touch()
    monkeypatch.setenv("TOY_CALLS", str(path))
