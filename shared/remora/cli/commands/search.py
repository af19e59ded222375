from typing import Any

import click

from remora.api import searching
from remora.base import clock
from remora.base.terminal import output, paging
from remora.cli.commands import _options, _origin
from remora.text import matches
from remora.text.terms import terms


@click.command("search", epilog='Example: remora search "retry backoff" -n 5 --since 7d')
@click.argument("query", nargs=-1, required=True, callback=_options.joined)
@click.option("-n", "--limit", type=click.IntRange(1), default=10, show_default=True, help="How many hits.")
@click.option("-s", "--session", help="Only this session.")
@click.option("--harness", help="Only this harness's sessions.")
@click.option("--since", metavar="DATE", help="From this day or time on, such as 7d, yesterday or 2026-01-13.")
@click.option("--until", metavar="DATE", help="Up to this time, or the end of this day.")
@click.option("--all-projects", is_flag=True, help="Also the other projects whose text may leave them.")
@click.option("--kind", type=click.Choice(searching.KINDS), help="Only hits of this kind.")
@_options.tags
@click.option("--scope", type=_options.SCOPES, help="Only notes of this scope.")
@output.json_option
@paging.paged
def command(query: str, limit: int, as_json: bool, **filters: Any) -> None:
    """Search this project's messages, notes and work, best first."""
    caller = _origin.caller()
    hits = searching.search(caller, query, limit, **filters)
    if as_json:
        output.as_json(hits)
        return
    wanted = set(terms(query))
    for hit in hits:
        labels = ", ".join([hit.author or hit.role, *hit.labels])
        heading = f"{clock.shown_date(hit.created_at)}  {labels}  {caller.short(hit.id)}"
        passage = matches.passage(hit.content, wanted, output.OPENING_CHARACTERS)
        way_back = output.way_back(hit.session and caller.short(hit.session), hit.resume)
        output.entry(heading, passage, way_back, matches.spans(passage, wanted))
    if not hits:
        output.say("Nothing found.")
