import click

from remora.api import Memory


@click.command("flush", epilog="Example: remora flush --timeout 60")
@click.option("--timeout", type=click.FloatRange(0), metavar="SECONDS", help="Fail if it takes longer.")
def command(timeout: float | None) -> None:
    """Wait until capture, indexing and delivery are done."""
    Memory().flush(timeout)
