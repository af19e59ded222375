import click

from remora.api import Memory
from remora.cli import output


@click.command("forget", epilog="Example: remora forget note-3fa85f645717")
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@output.json_option
def command(ids: tuple[str, ...], as_json: bool) -> None:
    """Erase messages, notes or sessions, by id or address."""
    erased = Memory().forget(*ids)
    if as_json:
        output.as_json({"erased": erased})
    else:
        output.say("\n".join(f"Erased {id_}" for id_ in erased))
