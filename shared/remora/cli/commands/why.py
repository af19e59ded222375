import textwrap
from typing import Any

import click

from remora.api import receipts
from remora.api.caller import Caller
from remora.base import clock
from remora.base.terminal import output, paging

PROMPT_CHARACTERS = 200


@click.command("why", epilog="Example: remora why -n 5")
@click.option("-n", "--limit", "count", type=click.IntRange(1), default=3, show_default=True, help="How many of them.")
@click.option("--session", "-s", metavar="SESSION", help="Only this session's.")
@output.json_option
@paging.paged
def command(count: int, session: str | None, as_json: bool) -> None:
    """Show what the last prompts and tool calls in this project were given, and why."""
    caller = Caller()
    found = receipts.latest(caller, count, session=session)
    if as_json:
        output.as_json(found)
        return
    for receipt in reversed(found):
        prompt = " ".join((receipt["prompt"] or "(the prompt is not stored)").split())[:PROMPT_CHARACTERS]
        lines = [f"{receipt['occasion']}:" if receipt["occasion"] else f"> {prompt}"]
        lines += [line for item in receipt["items"] for line in _lines(caller, item, receipt["cause"])]
        if not receipt["items"]:
            lines.append(f"  Nothing was given: {receipt['silence'] or 'the reason is not on record'}.")
        heading = f"{clock.shown_time(receipt['at'])}  {caller.short(receipt['session'])}  {receipt['tokens']} tokens"
        output.entry(heading, "\n".join(lines))
    if not found:
        output.say("No prompt of this project is on record.")


def _lines(caller: Caller, item: dict[str, Any], cause: str) -> list[str]:
    lines = [f"  {item['kind']}  {caller.short(item['id'])}".rstrip(), textwrap.indent(item["content"], "    ")]
    if receipts.may_differ(item):
        lines.append("    (This is its text now, which may have changed since.)")
    lines.append(f"    why: {receipts.reasons(item) or cause}")
    for source in item["sources"]:
        turn = f"from {source['role'] or 'a turn'} {caller.short(source['id'])}:\n{source['content']}"
        lines.append(textwrap.indent(turn, "    | "))
    return list(filter(None, lines))
