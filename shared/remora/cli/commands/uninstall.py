import click

from remora import harnesses
from remora.cli import output
from remora.home import Home
from remora_installers import options


@click.command("uninstall", epilog="Example: remora uninstall --harness claude")
@options.harness
@options.dry_run
@options.yes
def command(names: tuple[str, ...], dry_run: bool, yes: bool) -> None:
    """Remove what `remora install` registered. The memory itself is kept."""
    from remora.worker import client
    from remora_installers import registration

    home = Home.find()
    registration.update(names or harnesses.NAMES, None, dry_run=dry_run)
    if not dry_run:
        if not names:
            client.stop(home)
        output.say(f"The memory stays in {home.root}")
