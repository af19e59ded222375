"""Keep the summary DAGs and the record of the notes current."""

import time

from remora import erasure
from remora.journal import changes
from remora.journal.database import transaction
from remora.notes import compaction, workspace
from remora.runtime import Runtime
from remora.summaries import building
from remora.worker.jobs import Progress

ORDER = 30

READER = "compaction-facts"
# A network or container mount tells the kernel nothing of edits from its other side.
FULL_SCAN_SECONDS = 60


class Job:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.scanned_at = -float("inf")
        self.erasures_seen = changes.position(runtime.db, READER) or 0

    def step(self, urgent: bool) -> Progress:
        db = self.runtime.db
        before = changes.latest(db)
        if full_scan := urgent or time.monotonic() > self.scanned_at + FULL_SCAN_SECONDS:
            self.scanned_at = time.monotonic()
        workspace.refresh(self.runtime, distrust_watch=full_scan)
        self._follow_erasures(before)
        if session := building.due(db):
            building.step(db, session, self.runtime.settings.summaries)
        return Progress(changed=changes.latest(db) != before, busy=building.due(db) is not None)

    def _follow_erasures(self, until: int) -> None:
        db = self.runtime.db
        query = "SELECT DISTINCT session FROM changes WHERE sequence > ? AND kind = 'erasure' AND session IS NOT NULL"
        if sessions := db.execute(query, (self.erasures_seen,)).fetchall():
            with transaction(db):
                facts = [id_ for (session,) in sessions for id_ in compaction.derived_from(self.runtime, session)]
                for id_ in facts:
                    erasure.erase(self.runtime, id_)
                changes.advance(db, READER, until)
            if facts:
                erasure.finish(self.runtime)
        self.erasures_seen = until
