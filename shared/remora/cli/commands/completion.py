import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

SHELLS = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}


@click.command("completion", epilog='Example: eval "$(remora completion zsh)"')
@click.argument("shell", type=click.Choice(list(SHELLS)))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the script that makes a shell complete remora's commands."""
    click.echo(SHELLS[shell](context.find_root().command, {}, "remora", "_REMORA_COMPLETE").source())
