"""`cnseg plugin`: start a method's package, and check a method against the contract."""

import shlex
from pathlib import Path

import click

from cnseg.cli.terminal import printable

CHECK_FAILED = 1


@click.group("plugin")
def command() -> None:
    """Start a plugin, or check one."""


@command.command()
@click.argument("name")
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    help="The package's folder.  [default: cnseg-NAME]",
)
def new(name: str, output: Path | None) -> None:
    """Write an installable package, cnseg-NAME, with a working segmenter and its tests."""
    from cnseg.authoring.scaffold import write_package

    folder = (output or Path(f"cnseg-{name}")).expanduser()
    written = write_package(name, folder)
    lines = [
        f"Wrote cnseg-{name}. Its method is in {written[0]}. Next, in this environment:",
        f"  pip install -e {shlex.quote(str(folder.absolute()))}",
        f"  cnseg plugin check {name}",
        "  cnseg benchmark -o leaderboard",
    ]
    click.echo(printable("\n".join(lines)))


@command.command()
@click.argument("name")
def check(name: str) -> int:
    """Test an installed segmenter, merger, caller or evaluator against the contract.

    NAME may carry parameters, as NAME:key=value. The exit status is 1 if a check fails.
    """
    from cnseg.authoring.checks import methods_named, run_checks

    status = 0
    for method in methods_named(name):
        click.echo(printable(f"{method.kind} {method.label}"))
        for title, fault in run_checks(method):
            line = f"  pass  {title}" if fault is None else f"  FAIL  {title}: {fault}"
            click.echo(printable(line))
            status = status if fault is None else CHECK_FAILED
    return status
