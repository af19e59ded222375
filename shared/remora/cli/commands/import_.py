from pathlib import Path

import click

from remora import harnesses
from remora.errors import RemoraError
from remora.home import Home
from remora.terminal import output


@click.command("import", epilog="Example: remora import --harness claude --since 2026-06-01")
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option("--harness", "names", multiple=True, type=click.Choice(harnesses.NAMES), help="Only this harness.")
@click.option("--since", metavar="DATE", help="Only messages from this date or time on, such as 2026-06-01.")
@click.option("--dry-run", is_flag=True, help="Count what is new, and store nothing.")
@output.json_option
def command(file: Path | None, names: tuple[str, ...], since: str | None, dry_run: bool, as_json: bool) -> None:
    """Import the sessions that your harnesses have kept, or a FILE that `remora export` wrote.

    Doing it again adds only what is new.
    """
    if file is None:
        _import_history(names, since, dry_run, as_json)
    elif names or since:
        raise RemoraError("an export is imported whole; leave out --harness and --since")
    else:
        _import_export(file, dry_run, as_json)


def _import_export(file: Path, dry_run: bool, as_json: bool) -> None:
    from remora.exchange import archive, records
    from remora.ipc.client import WorkerClient
    from remora.runtime import Runtime

    with Runtime(Home.find(), writable=not dry_run) as runtime:
        counts = archive.restore(runtime, file, dry_run=dry_run)
    if not dry_run:
        WorkerClient(runtime.home).wake()
    if as_json:
        output.as_json(counts)
    else:
        output.say(f"{'Would import' if dry_run else 'Imported'} {records.tally(counts)}")


def _import_history(names: tuple[str, ...], since: str | None, dry_run: bool, as_json: bool) -> None:
    from remora import timestamps
    from remora.terminal import history

    try:
        moment = timestamps.parse(since) if since is not None else 0
    except ValueError as error:
        raise RemoraError(f"--since: {error}") from None
    report = history.run(Home.find(), list(dict.fromkeys(names or harnesses.NAMES)), since=moment, dry_run=dry_run)
    if as_json:
        output.as_json(report)
    else:
        history.show(report)
