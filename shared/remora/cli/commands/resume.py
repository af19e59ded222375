import click

from remora.cli import switching


@click.command("resume", epilog="Example: remora resume")
@switching.session_option
@switching.learning_option
def command(session: str | None, learning: bool) -> None:
    """End a pause."""
    switching.switch(pause=False, session=session, learning=learning)
