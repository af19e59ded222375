import click

from remora.api import Memory
from remora.cli import output


@click.command("search", epilog='Example: remora search "retry backoff" -n 5')
@click.argument("query")
@click.option("-n", "limit", type=click.IntRange(1), default=10, show_default=True, help="How many hits.")
@output.json_option
def command(query: str, limit: int, as_json: bool) -> None:
    """Search this project's messages and notes, best first."""
    hits = Memory().search(query, limit)
    if as_json:
        output.as_json(hits)
        return
    for hit in hits:
        output.entry(f"{hit.created_at[:10]}  {hit.author or hit.role}  {hit.id}", hit.content[:400])
    if not hits:
        output.say("Nothing found.")
