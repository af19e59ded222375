import click

from remora import diagnostics
from remora.cli import output
from remora.home import Home
from remora.repository import locate
from remora.runtime import Runtime

COLOURS = {"ok": "green", "warning": "yellow", "error": "red"}


@click.command("doctor", epilog="Example: remora doctor")
@output.json_option
def command(as_json: bool) -> int:
    """Check the installation, run each hook, and say how to fix what is wrong."""
    checks = []
    with Runtime(Home.find()) as runtime:
        for check in diagnostics.checks(runtime, locate(".")):
            checks.append(check)
            if not as_json:
                click.secho(f"{check.state:8}", fg=COLOURS[check.state], nl=False)
                output.say(f"{check.name}: {check.detail}")
    healthy = all(check.state != "error" for check in checks)
    if as_json:
        output.as_json({"healthy": healthy, "checks": checks})
    return 0 if healthy else 1
