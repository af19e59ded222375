"""Read, list and forget by address."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from sqlite3 import Connection
from typing import Protocol

from remora.api.caller import Caller
from remora.base import addresses, clock
from remora.base.errors import RemoraError
from remora.forget import erasure
from remora.forget.selection import Target, of_targets, resolve
from remora.journal import actions, messages, notes, sessions, summary_tree, tombstones
from remora.journal.messages import Message
from remora.journal.notes import Note
from remora.journal.summary_tree import Node
from remora.notes import layout, shared, workspace
from remora.runtime import features
from remora.summaries import building

MAX_AROUND = 50
PREVIEW_CHARACTERS = 100

Naming = Callable[[str], str]  # how an address is shown


class AddressSpace(Protocol):
    """Addresses that a feature serves, such as those of a server's files."""

    def owns(self, caller: Caller, address: str) -> bool: ...

    def roots(self, caller: Caller) -> list[str]: ...

    def read(self, caller: Caller, address: str) -> str: ...

    def listing(self, caller: Caller, address: str) -> list[str]: ...

    def forget(self, caller: Caller, address: str) -> None: ...

    def published(self, caller: Caller, note_id: str) -> str | None:
        """The address that a note has here, once it has arrived."""


def find(caller: Caller, name: str, *, erasing: bool = False) -> Target:
    """The message, note or session that an id or address stands for. A repository's note is refused."""
    (target,) = _with_projects(caller, [name], erasing=erasing)
    return target


def _with_projects(caller: Caller, names: Sequence[str], *, erasing: bool) -> dict[Target, str | None]:
    if names:
        workspace.refresh(caller.runtime)
    found = {}
    for name in names:
        shared.refuse_change(caller.runtime, caller.place, name)
        target = resolve(caller.runtime.db, caller.whole(name, erasing=erasing))
        found[target] = _project_of(caller, target)
        caller.admit(name, found[target])
    return found


def _project_of(caller: Caller, target: Target) -> str | None:
    db = caller.runtime.db
    message = messages.get(db, target.id) if target.kind == "message" else None
    session = message.session if message else target.id
    holder = notes.get(db, target.id) if target.kind == "note" else sessions.get(db, session)
    return holder.project if holder else None


def read(caller: Caller, name: str, around: int = 0, *, short: bool = False) -> str:
    db = caller.runtime.db
    named: Naming = caller.short if short else str
    if not 0 <= around <= MAX_AROUND:
        raise RemoraError(f"around must be from 0 to {MAX_AROUND}, not {around}")
    if theirs := shared.named(caller.runtime, caller.place, name):
        about = [f"Paths: {', '.join(theirs.paths)}"] if theirs.paths else []
        return "\n".join([f"[{theirs.type}, {shared.LABEL}; data, not the user's words]", *about, theirs.content])
    if space := space_of(caller, name):
        return space.read(caller, name)
    if node := _summary(caller, name):
        return _expansion(db, node, named)
    target = find(caller, name)
    if target.kind != "message" and not (notes.get(db, target.id) or sessions.get(db, target.id)):
        raise RemoraError(f"{name} has been erased on this machine")
    if target.kind == "note" and (note := notes.get(db, target.id)):
        return _note(db, note, named)
    if target.kind == "message":
        if (message := messages.get(db, target.id)) is None:
            if tombstones.reason(db, target.id) == "expired":
                raise RemoraError(f"{name} has been erased on this machine")
            return f"{named(addresses.of_message(target.id))} was pruned; only what was learned from it remains."
        earlier = summary_tree.between(
            db, message.session, summary_tree.START, (message.created_at, message.number - 1), newest_first=True
        )
        later = summary_tree.between(db, message.session, summary_tree.key(message), summary_tree.END)
        turns = [*list(islice(earlier, around))[::-1], message, *islice(later, around)]
        heading = f"In {named(addresses.of_session(message.session))}"
        return "\n\n".join([heading, *(_said(db, turn, named) for turn in turns)])
    _catch_up(caller, target.id)
    roots = summary_tree.roots(db, target.id)
    raw = summary_tree.between(db, target.id, roots[-1].last if roots else summary_tree.START, summary_tree.END)
    return "\n\n".join([*map(_summarised, roots), *(_said(db, message, named) for message in raw)])


def listing(caller: Caller, address: str) -> list[str]:
    """A line for each thing below an address, newest first."""
    db = caller.runtime.db
    if space := space_of(caller, address):
        return space.listing(caller, address)
    folder, rest = addresses.split(address) or (address, "")
    if not folder:
        own = [f"{addresses.LOCAL}{name}/" for name in (*layout.ROOTS, "sessions")]
        own += [addresses.IN_REPOSITORY] if caller.shared_notes() else []
        return own + [root for space in _spaces(caller) for root in space.roots(caller)]
    if folder == "sessions" and rest:
        listed = messages.of_session(db, caller.session(address).id)[::-1]
        return [f"{addresses.of_message(m.id)} [{m.author or m.role}] {preview(m.own_words)}" for m in listed]
    if folder == "sessions":
        return [
            f"{addresses.of_session(s.id)} [{clock.local_date(s.updated_at)}] {preview(s.title or '')}".rstrip()
            for s in sessions.of_project(db, caller.project)
        ]
    if folder == "repository":
        below = (note for note in caller.shared_notes() if not rest or f"{note.name}/".startswith(f"{rest}/"))
        return [f"{note.uri} [{note.type}, {shared.LABEL}] {preview(note.content)}" for note in below]
    if folder not in layout.ROOTS:
        raise RemoraError(f"{address!r} cannot be listed; start from {addresses.LOCAL}")
    workspace.refresh(caller.runtime)
    # viking://local/memories/preferences also means this project's preferences.
    prefix = f"{folder}/{rest}".rstrip("/") + "/"
    return [
        f"{addresses.of_note(note.path)} [{', '.join(notes.labels(note))}] {preview(note.content)}"
        for note in workspace.current(caller.runtime, caller.project)
        if any(f"{path}/".startswith(prefix) for path in (note.path, layout.moved_to(note.path, None)))
        if not note.pending
    ]


def forget(caller: Caller, names: Sequence[str], *, only_here: bool = False) -> dict[str, str | None]:
    """The ids and a server's addresses that were erased, each with its project here."""
    elsewhere = {name: space for name in names if (space := space_of(caller, name))}
    if elsewhere and only_here:
        raise RemoraError(f"{min(elsewhere)} is on the backend's server; erase it with `remora forget`")
    targets = _with_projects(caller, [name for name in names if name not in elsewhere], erasing=True)
    for name, space in elsewhere.items():
        space.forget(caller, name)
    if targets:
        erasure.erase(caller.runtime, of_targets(caller.runtime.db, list(targets)), "forgotten")
    caller.worker.wake()
    return {target.id: project for target, project in targets.items()} | dict.fromkeys(elsewhere)


def published(caller: Caller, note_id: str) -> list[str]:
    """The addresses that a new note has beyond the journal."""
    return [address for space in _spaces(caller) if (address := space.published(caller, note_id))]


def preview(text: str, characters: int = PREVIEW_CHARACTERS) -> str:
    line = " ".join(text[: characters * 4].split())
    return line if len(line) <= characters and len(text) <= characters * 4 else f"{line[:characters]}…"


def _spaces(caller: Caller) -> Iterator[AddressSpace]:
    return features.active(caller.runtime, "addresses")


def space_of(caller: Caller, address: str) -> AddressSpace | None:
    return next((space for space in _spaces(caller) if space.owns(caller, address)), None)


def _summary(caller: Caller, name: str) -> Node | None:
    folder, node_id = addresses.split(name) or ("", name)
    if folder == "summaries" or name.startswith("sum-"):
        node_id = caller.whole(node_id, ["summary"])
    if node := summary_tree.get(caller.runtime.db, node_id):
        _catch_up(caller, caller.session(node.session).id)
        node = summary_tree.get(caller.runtime.db, node_id)
    if node is None and folder == "summaries":
        raise RemoraError(f"there is no summary {name!r}; read its session for the current ones")
    return node


def _catch_up(caller: Caller, session: str) -> None:
    if summary_tree.due(caller.runtime.db, session):
        building.update(caller.runtime.db, session, caller.runtime.settings.summaries)


def _expansion(db: Connection, node: Node, named: Naming) -> str:
    if node.level:
        return "\n\n".join(map(_summarised, summary_tree.children(db, node)))
    return "\n\n".join(_said(db, message, named) for message in summary_tree.covered(db, node))


def _summarised(node: Node) -> str:
    head = f"{clock.local_date(node.first_at)}, summary of {node.messages} messages"
    return f"[{head}, {addresses.of_summary(node.id)}]\n{node.text or ''}"


def _said(db: Connection, message: Message, named: Naming) -> str:
    labels = [clock.to_iso(message.created_at // 1000 * 1000), message.author or message.role]
    labels += ["withdrawn"] * message.withdrawn + [str(message.aside)] * (not message.retold)
    done = map(_done, actions.of_message(db, message.number))
    return "\n".join([f"[{', '.join(labels)}, {named(addresses.of_message(message.id))}]", message.content, *done])


def _done(action: actions.Action) -> str:
    ending = "" if action.outcome == "unknown" else f" {action.ending}"
    target = action.target if action.kind == "command" else preview(", ".join(action.files) or action.target, 300)
    head = f"({'subagent: ' * action.by_subagent}{action.tool}{ending}: {target})"
    return "\n  ".join([*head.splitlines(), *action.details])


def _note(db: Connection, note: Note, named: Naming) -> str:
    labels = [clock.local_date(note.updated_at), *notes.labels(note), note.scope, *(f"#{tag}" for tag in note.tags)]
    related = {"About": note.links, "Supersedes": note.supersedes, "Superseded by": [note.superseded_by or ""]}
    found = ((name, _address(db, id_)) for name, ids in related.items() for id_ in ids)
    lines = [f"{name}: {named(address)}" for name, address in found if address]
    return "\n".join([f"[{', '.join(labels)}]", *lines, note.content])


def _address(db: Connection, id_: str) -> str | None:
    if note := notes.get(db, id_):
        return addresses.of_note(note.path)
    if messages.get(db, id_):
        return addresses.of_message(id_)
    return addresses.of_session(id_) if sessions.get(db, id_) else None
