"""Fixtures for the core's tests and the plugins'."""

from pathlib import Path

import pytest
from hypothesis import settings

from cnseg.cli.main import run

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
