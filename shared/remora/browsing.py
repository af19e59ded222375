"""Read and list by address, as an agent may: its own project, and what others are allowed to share."""

from remora import addresses, clock
from remora.erasure import Target, resolve
from remora.errors import RemoraError
from remora.journal import messages, notes, projects, sessions
from remora.journal.messages import Message
from remora.notes import layout, workspace
from remora.repository import Place
from remora.runtime import Runtime

PAGE = 50


def find(runtime: Runtime, place: Place, name: str) -> Target:
    """Resolve an id or address, refusing what another project keeps to itself."""
    db = runtime.db
    workspace.refresh(runtime)
    target = resolve(db, name)
    message = messages.get(db, target.id)
    holder = notes.get(db, target.id) or sessions.get(db, message.session if message else target.id)
    owner = holder.project if holder else None
    if owner != _project(runtime, place) and not projects.may_leave(db, runtime.settings.privacy, owner):
        raise RemoraError(f"{name} belongs to a project that keeps its text to itself")
    return target


def read(runtime: Runtime, place: Place, name: str) -> str:
    db, target = runtime.db, find(runtime, place, name)
    if note := notes.get(db, target.id):
        return note.content
    if message := messages.get(db, target.id):
        return _said(message)
    return "\n\n".join(map(_said, messages.of_session(db, target.id, PAGE)))


def listing(runtime: Runtime, place: Place, address: str) -> list[str]:
    db, project = runtime.db, _project(runtime, place)
    if (parts := addresses.split(address)) is None:
        raise RemoraError(f"{address!r} is not an address under {addresses.LOCAL}")
    folder, rest = parts
    if not folder:
        return [f"{addresses.LOCAL}{name}/" for name in (*layout.ROOTS, "sessions")]
    if folder == "sessions" and rest:
        listed = messages.of_session(db, find(runtime, place, address).id, PAGE)
        return [f"{addresses.of_message(m.id)} {m.role}: {m.content[:80]}" for m in listed]
    if folder == "sessions":
        return [
            f"{addresses.of_session(s.id)} {clock.local_date(s.updated_at)} {s.title or ''}"
            for s in sessions.of_project(db, project)[:PAGE]
        ]
    workspace.refresh(runtime)
    prefix = "/".join(filter(None, parts)) + "/"
    found = [note for note in workspace.current(runtime, project) if note.path.startswith(prefix)]
    return [f"{addresses.of_note(note.path)} {note.content[:80]}" for note in found]


def _project(runtime: Runtime, place: Place) -> str:
    if runtime.policy(place).mode == "off":
        raise RemoraError(f"memory is off in {place.folder}")
    return projects.identify(runtime.db, place)


def _said(message: Message) -> str:
    return f"[{clock.to_iso(message.created_at)}, {message.author or message.role}] {message.content}"
