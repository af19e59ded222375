"""Copy the user's own records from a database into this journal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from sqlite3 import Connection

from remora.backends import outbox
from remora.backends.database import derived, erasures, records, vectors
from remora.backends.database.replica import Replica
from remora.backends.database.store import PERSONAL, Conversation, Document, Project
from remora.errors import RemoraError
from remora.journal import actions, messages, projects, sessions, tombstones
from remora.journal.changes import Origin
from remora.journal.database import transaction
from remora.journal.sessions import Session
from remora.notes import replication
from remora.privacy.redaction import clean
from remora.runtime import Runtime

AT_ONCE = 200
ORIGIN = Origin(erasures.ORIGIN, 0)


class Pull:
    """It can be repeated, and goes on where an interrupted one stopped."""

    def __init__(self, runtime: Runtime, replica: Replica) -> None:
        self.runtime, self.store, self.name = runtime, replica.store, replica.name
        self.counts = Counter(messages=0, notes=0, derived=0, conflicts=0)
        self.refused: list[str] = []

    def run(self) -> None:
        db = self.runtime.db
        while erasures.follow(self.runtime, self.name, self.store):
            pass
        own = [project for project in self.store.projects() if project.owner is None]
        with transaction(db):
            for project in own:
                if project.id != PERSONAL:
                    projects.adopt(db, project.id, project.name, _adoptable(db, project))
        wanted = [project.id for project in own if self._takes(project.id)]
        for id_ in wanted:
            for conversation in self.store.sessions(id_):
                self._session(id_, conversation)
            for documents in self._fetch(self.store.ids(id_, None)):
                for document in documents:
                    self._note(document)
        for id_ in wanted:
            after = ""
            while items := self.store.derived(id_, after, derived.AT_ONCE):
                self.counts["derived"] += sum(derived.restore(self.runtime, self.name, item) for item in items)
                after = items[-1].id

    def _takes(self, project: str) -> bool:
        db = self.runtime.db
        privacy = self.runtime.settings.privacy
        return project == PERSONAL or projects.mode(db, privacy, projects.current_id(db, project)) != "off"

    def _fetch(self, ids: Sequence[str]) -> Iterator[list[Document]]:
        for start in range(0, len(ids), AT_ONCE):
            found = {document.id: document for document in self.store.get(ids[start : start + AT_ONCE])}
            yield [found[id_] for id_ in ids[start : start + AT_ONCE] if id_ in found]

    def _session(self, project: str, conversation: Conversation) -> None:
        db, redact = self.runtime.db, self.runtime.settings.privacy.redact
        session = sessions.get(db, conversation.id) or Session(
            conversation.id, projects.current_id(db, project), conversation.harness, scripted=conversation.scripted
        )
        ids = self.store.ids(project, conversation.id)
        for documents in self._fetch([id_ for id_ in ids if not messages.get(db, id_)]):
            arrived = [records.to_message(document) for document in documents]
            for message, _ in arrived:
                message.content = clean(message.content, secrets=redact)
            with transaction(db):
                added = messages.store(db, session, [message for message, _ in arrived], ORIGIN)
                actions.store(db, session, [action for message, done in arrived if message.number for action in done])
                for message in added:
                    outbox.mark_held(db, self.name, "message", message.id, session.project, session.id)
                if conversation.title and not session.title and not tombstones.is_buried(db, f"title:{session.id}"):
                    sessions.set_title(db, session.id, clean(conversation.title, secrets=redact))
            self.counts["messages"] += len(added)

    def _note(self, document: Document) -> None:
        db = self.runtime.db
        try:
            note = records.to_note(document)
            with transaction(db):
                outcome = replication.apply(self.runtime, note, ORIGIN)
                if outcome != "ignored":
                    project = note.project and projects.current_id(db, note.project)
                    outbox.mark_held(db, self.name, "note", note.id, project, None)
                    vectors.owe(db, self.name, [note.id])
        except RemoraError as error:
            self.refused.append(str(error))
            return
        self.counts["notes"] += outcome != "ignored"
        self.counts["conflicts"] += outcome == "conflict"


def _adoptable(db: Connection, project: Project) -> list[str]:
    """Here, a path of the other machine may hold another repository."""

    def is_taken(alias: str) -> bool:
        local = projects.named(db, alias)
        return local is not None and any(name.startswith("remote:") for name in projects.aliases(db, local))

    names = records.portable(project.aliases)
    return [name for name in names if name.startswith(("id:", "remote:")) or not is_taken(name)]
