import click

from remora import harnesses
from remora.cli import output
from remora.errors import RemoraError
from remora.home import Home


@click.command("import", epilog="Example: remora import --harness claude --since 2026-06-01")
@click.option("--harness", "names", multiple=True, type=click.Choice(harnesses.NAMES), help="Only this harness.")
@click.option("--since", metavar="DATE", help="Only messages from this date or time on, such as 2026-06-01.")
@click.option("--dry-run", is_flag=True, help="Count what is new, and store nothing.")
@output.json_option
def command(names: tuple[str, ...], since: str | None, dry_run: bool, as_json: bool) -> None:
    """Import the sessions that your harnesses have kept. Doing it again adds only what is new."""
    from remora import clock
    from remora.cli import history

    try:
        moment = clock.from_iso(since.strip()) if since is not None else 0
    except (ValueError, OverflowError):
        raise RemoraError(f"--since {since!r} is not a date; write it as 2026-06-01 or 2026-06-01T09:30") from None
    report = history.run(Home.find(), list(dict.fromkeys(names or harnesses.NAMES)), since=moment, dry_run=dry_run)
    if as_json:
        output.as_json(report)
    else:
        history.show(report)
