"""`cnseg run`."""

import click

from cnseg.cli.terminal import Terminal


@click.command("run")
@click.argument("config")
@click.option("-o", "--output", metavar="PATH", help="Write here, and not where the config says.")
@click.option("-j", "--jobs", type=int, metavar="N", help="Threads, in place of the config's.")
@click.option("--cluster", help="The address of a Dask scheduler, in place of the config's.")
def command(config: str, output: str | None, **where: int | str | None) -> None:
    """Run any command from a TOML config, or repeat a run from its run.json.

    CONFIG: its key `command` names the command, and the other keys are that command's options.
    """
    from cnseg.config import load

    given = {key: value for key, value in where.items() if value is not None}
    load(config, output, **given).run(Terminal())
