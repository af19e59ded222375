import json
import sys

import click

from remora.api import Memory
from remora.cli import output
from remora.errors import RemoraError


@click.command("ingest", epilog="""Example: echo '{"role": "user", "content": "Hi"}' | remora ingest s1 --json""")
@click.argument("session")
@output.json_option
def command(session: str, as_json: bool) -> None:
    """Store the messages on stdin: a JSON object, or an array of them."""
    try:
        data = json.loads(sys.stdin.buffer.read())
    except (ValueError, RecursionError) as error:
        raise RemoraError(f"stdin is not valid JSON: {error}; nothing was stored") from None
    ids = Memory().ingest(session, data if isinstance(data, list) else [data])
    if as_json:
        output.as_json({"session": session, "ids": ids})
    else:
        output.say("\n".join(ids))
