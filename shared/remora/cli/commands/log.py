from typing import Any

import click

from remora.api import log_wording, work_log
from remora.base.terminal import output, paging
from remora.cli.commands import _origin


@click.command("log", epilog="Example: remora log --since yesterday")
@click.option("--since", metavar="DATE", help="From this day or time on. With no other filter, it is 7d.")
@click.option("--until", metavar="DATE", help="Up to this time, or the end of this day.")
@click.option("--file", metavar="PATH", type=click.Path(readable=False), help="Turns that changed a file or folder.")
@click.option("--branch", metavar="NAME", help="Only the work on this branch.")
@click.option("--all-projects", is_flag=True, help="Also the other projects whose text may leave them.")
@click.option("-n", "--limit", type=click.IntRange(1), default=100, show_default=True, help="How many entries at most.")
@output.json_option
@paging.paged
def command(limit: int, as_json: bool, **filters: Any) -> None:
    """Show what was worked on, by day and session, with outcomes, files and commits."""
    caller = _origin.caller()
    entries = work_log.entries(caller, limit, **filters)
    if as_json:
        output.as_json(entries)
    elif entries:
        output.say(log_wording.text(entries, name_projects=filters["all_projects"], named=caller.short))
        if len(entries) == limit:
            output.error(f"these are the newest {limit}; raise -n for any before them")
    elif any(filters[name] for name in ("since", "until", "file", "branch")):
        output.say("No such work is on record.")
    else:
        output.say("No work is on record for the last 7 days. Try --since 30d, or `remora import` for past sessions.")
