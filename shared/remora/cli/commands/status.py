from collections.abc import Iterator

import click

from remora import diagnostics
from remora.cli import output
from remora.home import Home
from remora.repository import locate
from remora.runtime import Runtime


@click.command("status", epilog="Example: remora status --json")
@output.json_option
def command(as_json: bool) -> None:
    """Show what is stored for this project, and where its text goes."""
    with Runtime(Home.find()) as runtime:
        report = diagnostics.status(runtime, locate("."))
    if as_json:
        output.as_json(report)
    else:
        output.say("\n".join(_lines(report, "")))


def _lines(report: dict[str, object], indent: str) -> Iterator[str]:
    for key, value in report.items():
        label = f"{indent}{key.replace('_', ' ')}:"
        if isinstance(value, dict):
            yield label
            yield from _lines(value, indent + "  ")
        elif isinstance(value, list):
            yield f"{label} none" if not value else label
            yield from (f"{indent}  - {item}" for item in value)
        elif value is not None:
            yield f"{label} {('yes' if value else 'no') if isinstance(value, bool) else value}"
