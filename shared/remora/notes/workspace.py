"""Keep the journal in step with the note files.

memories/profile.md, memories/preferences/, memories/entities/, memories/notes/ and skills/ are for
all projects. The same layout below memories/projects/<id>/ is for one.
"""

import hashlib
import os
import re
from collections.abc import Iterator
from typing import Any

from remora import clock, files, health
from remora.errors import RemoraError
from remora.journal import notes, projects, tombstones
from remora.journal.database import transaction
from remora.journal.notes import Note, Scope
from remora.privacy.redaction import clean
from remora.repository import Place
from remora.runtime import Runtime

ROOTS = ("memories", "skills")
FOLDERS = {"note": "notes", "preference": "preferences", "entity": "entities", "profile": "profile"}
MAX_BYTES = 1 << 20


def refresh(runtime: Runtime) -> None:
    """Record files that were added, edited or deleted by hand."""
    if runtime.writable and (changed := _changes(runtime)):
        with transaction(runtime.db):
            for note in changed:
                notes.save(runtime.db, note)


def current(runtime: Runtime, project: str) -> list[Note]:
    """The notes that a project sees, newest first, also where the journal cannot be refreshed."""
    db, privacy = runtime.db, runtime.settings.privacy
    found = {note.id: note for note in notes.visible(db, project)}
    if not runtime.writable:
        found |= {note.id: note for note in _changes(runtime)}
    return [
        note
        for note in found.values()
        if not note.missing
        and (
            note.project == project or (note.scope == "all-projects" and projects.may_leave(db, privacy, note.project))
        )
    ]


def add(runtime: Runtime, place: Place, text: str, *, type: str = "note", scope: Scope = "project") -> Note:
    """Write a note. The same content in the same scope is one note."""
    policy, db = runtime.policy(place), runtime.db
    if policy.mode == "off":
        raise RemoraError(f"memory is off in {place.folder}; `remora status` names the rule")
    if type not in FOLDERS:
        raise RemoraError(f"unknown type {type!r}; choose from {', '.join(FOLDERS)}")
    if len(text.encode("utf-8", "replace")) > MAX_BYTES // 2:
        raise RemoraError("the note is over the limit of 512 KiB; split it")
    if not (content := policy.clean(text).strip()):
        raise RemoraError("the note is empty once private spans are removed; give some text")
    from remora.notes import markdown

    refresh(runtime)
    with transaction(db):
        project = projects.register(db, place, policy.project_mode)
        for note in notes.visible(db, project):
            if (note.content, note.scope) == (content, scope):
                return note
        note_id = f"note-{os.urandom(6).hex()}"
        slug = "-".join(re.findall(r"[^\W_]+", content[:80].lower())[:6])[:40]
        base = f"memories/projects/{project}" if scope == "project" else "memories"
        path = f"{base}/{FOLDERS[type]}/{slug}-{note_id[-6:]}.md"
        attributes = {"id": note_id, "type": type, "scope": scope, "project": project}
        runtime.home.folder("memories")
        (runtime.home.root / path).parent.mkdir(parents=True, exist_ok=True)
        files.write_atomically(runtime.home.root / path, markdown.compose(attributes, content).encode())
        note = _read(runtime, path)
        notes.save(db, note)
    return note


def _changes(runtime: Runtime) -> list[Note]:
    db = runtime.db
    known = dict(db.execute("SELECT path, signature FROM notes WHERE NOT missing").fetchall())
    changed: dict[str, Note] = {}
    for path in _paths(str(runtime.home.root)):
        if known.pop(path, None) != files.signature(runtime.home.root / path):
            try:
                note = _read(runtime, path)
            except (OSError, RemoraError) as error:
                health.failed(runtime.home, "notes", error)
                continue
            if not tombstones.is_buried(db, note.id):
                changed[note.id] = note
    for path in known:
        if (gone := notes.at_path(db, path)) and gone.id not in changed:
            gone.missing = True
            changed[gone.id] = gone
    return list(changed.values())


def _paths(home: str) -> Iterator[str]:
    for root in ROOTS:
        for folder, subfolders, names in os.walk(f"{home}/{root}"):
            subfolders[:] = [name for name in subfolders if not name.startswith(".")]
            for name in names:
                if name.endswith(".md") and not name.startswith("."):
                    yield f"{folder[len(home) + 1 :]}/{name}"


def _read(runtime: Runtime, path: str) -> Note:
    from remora.notes import markdown

    file, db = runtime.home.root / path, runtime.db
    signature, status = files.signature(file), file.stat()
    if status.st_size > MAX_BYTES:
        raise RemoraError(f"{file} is over the limit of 1 MiB for a note; split it")
    try:
        text = clean(file.read_text("utf-8-sig"), secrets=runtime.settings.privacy.redact)
    except UnicodeDecodeError:
        raise RemoraError(f"{file} is not UTF-8; save it as UTF-8") from None
    attributes: dict[str, Any]
    try:
        attributes, content = markdown.parse(text)
    except markdown.BrokenFrontMatter as error:
        health.failed(runtime.home, "notes", f"{file}: {error}; its text is still used")
        attributes, content = {}, error.text

    parts = path.removesuffix(".md").split("/")
    in_project = parts[2] if parts[1] == "projects" and len(parts) > 3 else None
    project = in_project or attributes.pop("project", None)
    before = notes.at_path(db, path)
    # Not random: a hook that cannot write the journal must arrive at the id that the worker will.
    own_id = before.id if before else f"note-{hashlib.sha256(f'{path!a}{signature}'.encode()).hexdigest()[:12]}"
    note_id = str(attributes.pop("id", "")) or own_id
    if (owner := notes.get(db, note_id)) and owner.path != path and (runtime.home.root / owner.path).exists():
        note_id = own_id  # a copy of another note's file
    by_folder = next((type_ for type_, folder in FOLDERS.items() if folder in parts), "note")
    modified = status.st_mtime_ns // 1_000_000
    attributes.pop("project", None)
    return Note(
        id=note_id,
        path=path,
        project=projects.current_id(db, str(project)) if project else None,
        scope="project"
        if attributes.pop("scope", None if not in_project else "project") == "project"
        else "all-projects",
        type=str(attributes.pop("type", "skill" if parts[0] == "skills" else by_folder)),
        content=content,
        created_at=before.created_at if before else min(modified, clock.now()),
        updated_at=modified,
        attributes=attributes,
        revision=hashlib.sha256(text.encode()).hexdigest()[:16],
        signature=signature or "",
    )
