import click

from remora.api import Memory
from remora.cli import output


@click.command("recall", epilog='Example: remora recall "how do we deploy?"')
@click.argument("prompt")
@output.json_option
def command(prompt: str, as_json: bool) -> None:
    """Show what the prompt hook would inject in a new session."""
    recalled = Memory().recall(prompt)
    if as_json:
        output.as_json(recalled)
    elif recalled.context:
        output.say(recalled.context)
