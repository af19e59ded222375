import click

from remora.api import history
from remora.api.caller import Caller
from remora.base import clock
from remora.base.terminal import output, paging


@click.command("list", epilog="Example: remora list claude:0bfcbc27 -n 10")
@click.argument("session")
@click.option("-n", "--limit", type=click.IntRange(0), default=50, show_default=True, help="The last N; 0 is all.")
@output.json_option
@paging.paged
def command(session: str, limit: int, as_json: bool) -> None:
    """Show a session's messages, oldest first."""
    caller = Caller()
    messages = history.list_messages(caller, session, limit)
    if as_json:
        output.as_json(messages)
        return
    for message in messages:
        when, who = clock.shown_time(message.created_at), message.author or message.role
        output.entry(f"{when}  {who}  {caller.short(message.id)}", message.content)
