"""`cnseg run`."""

import click

from cnseg.cli.terminal import Terminal


@click.command("run")
@click.argument("config")
@click.option("-o", "--output", metavar="PATH", help="Write here, and not where the config says.")
def command(config: str, output: str | None) -> None:
    """Run any command from a TOML config, or repeat a run from its run.json.

    CONFIG: its key `command` names the command, and the other keys are that command's options.
    """
    from cnseg.config import load

    load(config, output).run(Terminal())
