"""`cnseg methods` and `cnseg plugin`: list methods, start one, and check one."""

import shlex
from pathlib import Path

import click

from cnseg.app.authoring import reference
from cnseg.app.authoring.scaffold import USES, write_package
from cnseg.app.terminal import printable
from cnseg.engine.registry import installed

CHECK_FAILED = 1


@click.command("methods")
@click.argument("name", required=False)
@click.option("--markdown", is_flag=True, help="Write a reference page.")
def methods_command(name: str | None, markdown: bool) -> None:
    """List the installed methods, or show the parameters and citation of one."""
    registry = installed()
    entries = registry.named(name) if name else list(registry.entries.values())
    if markdown:
        blocks = [reference.markdown(entries)]
    elif name:
        blocks = [reference.details(entry) for entry in entries]
    else:
        failed = [f"  {plugin}  {reason}" for plugin, reason in registry.failures.items()]
        blocks = [reference.listing(entries)]
        blocks += ["\n".join(["Plugins that failed to load", *failed])] if failed else []
        blocks += ["`cnseg methods NAME` shows a method's parameters and citation."]
    click.echo(printable("\n\n".join(blocks)))


@click.group("plugin")
def plugin_command() -> None:
    """Start a plugin, or check one."""


@plugin_command.command()
@click.argument("name")
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    help="The package's folder.  [default: cnseg-NAME]",
)
@click.option("--kind", type=click.Choice(list(USES)), default="segmenter", show_default=True)
def new(name: str, output: Path | None, kind: str) -> None:
    """Write an installable package, cnseg-NAME, with a working method and its tests."""
    folder = (output or Path(f"cnseg-{name}")).expanduser()
    written = write_package(name, folder, kind)
    lines = [
        f"Wrote cnseg-{name}. Its method is in {written[0]}. Next, in this environment:",
        f"  pip install -e {shlex.quote(str(folder.absolute()))}",
        f"  cnseg plugin check {name}",
        f"  {USES[kind].format(name=name)}",
    ]
    click.echo(printable("\n".join(lines)))


@plugin_command.command()
@click.argument("name")
@click.option(
    "--example", type=click.Path(True, path_type=Path), help="For a reader, a small file."
)
def check(name: str, example: Path | None) -> int:
    """Test an installed method of any kind against the contract.

    NAME may carry parameters, as NAME:key=value. The exit status is 1 if a check fails.
    """
    from cnseg.app.authoring.checks import methods_named, run_checks

    status = 0
    for method in methods_named(name):
        click.echo(printable(f"{method.kind} {method.label}"))
        for title, fault in run_checks(method, example):
            line = f"  pass  {title}" if fault is None else f"  FAIL  {title}: {fault}"
            click.echo(printable(line))
            status = status if fault is None else CHECK_FAILED
    return status
