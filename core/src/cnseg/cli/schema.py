"""`cnseg schema`."""

import json

import click


@click.command("schema")
@click.argument("name", metavar="[COMMAND]", required=False)
def command(name: str | None) -> None:
    """Print the JSON schema of configs, with which an editor checks and completes them."""
    from cnseg.config import schema

    print(json.dumps(schema(name), indent=2))
