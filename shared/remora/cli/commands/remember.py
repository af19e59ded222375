import click

from remora.api import Memory
from remora.cli import output
from remora.journal.notes import Scope


@click.command("remember", epilog='Example: remora remember "I prefer tabs" --type preference --scope all-projects')
@click.argument("text")
@click.option("--type", "type_", default="note", show_default=True, help="note, preference, entity or profile.")
@click.option("--scope", type=click.Choice(["project", "all-projects"]), default="project", show_default=True)
@output.json_option
def command(text: str, type_: str, scope: Scope, as_json: bool) -> None:
    """Write a note."""
    note = Memory().remember(text, type=type_, scope=scope)
    if as_json:
        output.as_json(note)
    else:
        output.say(f"Remembered as {note.id} at {note.uri}")
