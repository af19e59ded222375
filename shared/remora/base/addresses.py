"""The viking://local/ addresses of stored things."""

from urllib.parse import quote, unquote

from remora.base.errors import RemoraError

LOCAL = "viking://local/"
USER = "viking://~/"
# What only a database backend holds: the user's own, by id, and a teammate's, by role and id.
IN_DATABASE = f"{LOCAL}backend/"
OF_TEAMMATE = f"{LOCAL}team/"
IN_REPOSITORY = f"{LOCAL}repository/"  # the notes that the caller's checkout holds


def quoted(id_: str) -> str:
    return quote(id_, safe=":")


def of_message(message_id: str) -> str:
    return f"{LOCAL}messages/{quoted(message_id)}"


def of_session(session_id: str) -> str:
    return f"{LOCAL}sessions/{quoted(session_id)}"


def of_summary(node_id: str) -> str:
    return f"{LOCAL}summaries/{node_id}"


def of_note(path: str) -> str:
    return LOCAL + path


def of_note_id(note_id: str) -> str:
    return f"{LOCAL}notes/{note_id}"


def split(address: str) -> tuple[str, str] | None:
    """(top folder, the rest) of a local address; None for anything else."""
    address = address.strip()
    for prefix in (LOCAL, USER):
        if (address + "/").startswith(prefix):
            path = address[len(prefix) :].strip("/")
            folder, _, rest = path.partition("/")
            if folder in ("messages", "sessions") and "/" not in rest:
                return folder, unquote(rest)
            if ".." in unquote(path).replace("\\", "/").split("/"):
                raise RemoraError(f"{address} climbs out of the memory folder; give an address without `..`")
            return folder, rest
    return None
