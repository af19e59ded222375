import click

from remora.cli import switching


@click.command("pause", epilog="Example: remora pause --session claude:0bfcbc27-ebe4-45ec-9318-88c7fee208fa")
@switching.session_option
@switching.learning_option
def command(session: str | None, learning: bool) -> None:
    """Stop capture and recall in this project. What is said meanwhile is never caught up."""
    switching.switch(pause=True, session=session, learning=learning)
