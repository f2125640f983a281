"""`cnseg methods`: what is installed."""

import click

from cnseg.authoring import reference
from cnseg.cli.terminal import printable
from cnseg.errors import CnsegError, suggestion
from cnseg.registry import Entry, installed


def entries_named(name: str) -> list[Entry]:
    """Every installed method of this name: two kinds may share one."""
    registry = installed()
    if found := [entry for (_, own), entry in registry.entries.items() if own == name.lower()]:
        return found
    if name in registry.failures:
        raise CnsegError(f"plugin '{name}' failed to load: {registry.failures[name]}")
    names = {own for _, own in registry.entries}
    raise CnsegError(f"unknown method '{name}'. {suggestion(name, names)}")


@click.command("methods")
@click.argument("name", required=False)
@click.option("--markdown", is_flag=True, help="Write a reference page.")
def command(name: str | None, markdown: bool) -> None:
    """List the installed methods, or show the parameters and citation of one."""
    registry = installed()
    entries = entries_named(name) if name else list(registry.entries.values())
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
