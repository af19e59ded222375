"""Pause a session or a project. What is said meanwhile is never stored, sent, or caught up later."""

import re
import sqlite3
from typing import NamedTuple

from remora.errors import explain
from remora.home import Home
from remora.journal import pauses, projects, sessions, tombstones
from remora.journal.database import transaction
from remora.repository import Place
from remora.runtime import Runtime

# As typed, or as the first line of the slash command's body where the harness expands it first.
COMMAND = re.compile(r"(?:/remora[-:]|remora:)(pause|resume)((?:[ \t]+(?:project|session|learning))*)[ \t]*(?:\n|\Z)")
HOOK_LOCK_MILLISECONDS = 1000


class Switch(NamedTuple):
    pausing: bool
    whole_project: bool
    only_learning: bool

    def confirmation(self) -> str:
        what = "Learning" if self.only_learning else "Memory"
        where = "this project" if self.whole_project else "this session"
        return f"{what} is {'paused' if self.pausing else 'resumed'} for {where}."


def asked_in(prompt: str) -> Switch | None:
    match = COMMAND.match(prompt.lstrip())
    return Switch(match[1] == "pause", "project" in match[2], "learning" in match[2]) if match else None


def apply_in_hook(home: Home, switch: Switch, place: Place, session: str, at: int) -> str:
    """As `apply`, in time for the hook to say what came of it: a switch must never take effect unconfirmed."""
    with Runtime(home) as runtime:
        runtime.db.execute(f"PRAGMA busy_timeout = {HOOK_LOCK_MILLISECONDS}")
        try:
            return apply(runtime, switch, place, session, at)
        except sqlite3.Error as error:
            return f"Nothing was {'paused' if switch.pausing else 'resumed'}, as {explain(error)}."


def apply(runtime: Runtime, switch: Switch, place: Place, session: str, at: int) -> str:
    """Returns the confirmation."""
    with transaction(db := runtime.db):
        scope = session
        if switch.whole_project:
            known = sessions.get(db, session)
            scope = known.project if known else projects.register(db, place, runtime.policy(place).project_mode)
        if switch.only_learning:
            from remora.learning import switches

            (switches.pause if switch.pausing else switches.resume)(db, scope)
        elif switch.pausing:
            tombstones.black_out(db, scope, at, None, "paused")
        else:
            tombstones.end_blackout(db, scope, at, "paused")
            if not switch.whole_project and pauses.is_paused(db, session, projects.identify(db, place), at):
                return "Memory is still paused for the whole project; resume the project."
    return switch.confirmation()
