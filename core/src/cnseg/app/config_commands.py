"""`cnseg run` and `cnseg schema`."""

import json

import click

from cnseg.app.terminal import Terminal


@click.command("run")
@click.argument("config")
@click.option("-o", "--output", metavar="PATH", help="Write here, and not where the config says.")
@click.option("-j", "--jobs", type=int, metavar="N", help="Threads, in place of the config's.")
@click.option("--cluster", help="The address of a Dask scheduler, in place of the config's.")
def run_command(config: str, output: str | None, **where: int | str | None) -> None:
    """Run any command from a TOML config, or repeat a run from its run.json.

    CONFIG: its key `command` names the command, and the other keys are that command's options.
    """
    from cnseg.app.configs import load

    given = {key: value for key, value in where.items() if value is not None}
    load(config, output, **given).run(Terminal())


@click.command("schema")
@click.argument("name", metavar="[COMMAND]", required=False)
def schema_command(name: str | None) -> None:
    """Print the JSON schema of configs, with which an editor checks and completes them."""
    from cnseg.app.configs import schema

    print(json.dumps(schema(name), indent=2))
