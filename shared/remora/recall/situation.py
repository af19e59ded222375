"""Who is asking: the project, the session, and what they may be given."""

import os
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass, replace

from remora.base import clock
from remora.base.errors import RemoraError
from remora.base.repository import Place, locate
from remora.journal import cursors, pauses, projects, sessions
from remora.privacy.policy import Policy
from remora.recall import view
from remora.recall.view import View
from remora.runtime import Runtime


@dataclass
class Situation:
    place: Place
    policy: Policy
    session: str  # empty outside a session
    harness: str | None
    view: View
    fits: Callable[[str], bool]  # whether the harness takes this much context
    is_paused: bool = False

    def project(self, runtime: Runtime) -> str:
        known = sessions.get(runtime.db, self.session)
        return known.project if known else projects.identify(runtime.db, self.place)


def situate(
    runtime: Runtime,
    folder: str | os.PathLike[str],
    session: str = "",
    harness: str | None = None,
    *,
    fits: Callable[[str], bool] = lambda _: True,
    listener: str = "",
) -> Situation:
    """A session stays in the folder where it began, wherever its agent has gone since.

    `listener` names a subagent, whose view is not its session's.
    """
    try:
        cursor = cursors.get(runtime.db, session) if session else None
        any_paused = pauses.any_paused(runtime.db)
    except (RemoraError, sqlite3.Error):
        cursor, any_paused = None, False  # what does not need the journal can still be done
    place = locate(cursor.folder if cursor else folder)
    seen = view.load(runtime.home, listener or session) if session else View()
    situation = Situation(place, runtime.policy(place), session, harness, seen, fits)
    if any_paused and pauses.is_paused(runtime.db, session, situation.project(runtime), clock.now()):
        # Recall stops too, since it would send the prompt to a backend or an embedder.
        situation.policy = replace(situation.policy, capture=False, recall=False)
        situation.is_paused = True
    return situation
