import click

from remora.cli import output
from remora.config.settings import ProjectSettings, Settings


@click.group("config", epilog="Example: remora config schema")
def command() -> None:
    """Describe the config files."""


@command.command(epilog="Example: remora config schema --project")
@click.option("--project", is_flag=True, help="For .remora.toml rather than config.toml.")
def schema(project: bool) -> None:
    """Print the JSON Schema of config.toml."""
    from remora.config.validation import json_schema

    output.as_json(json_schema(ProjectSettings if project else Settings))
