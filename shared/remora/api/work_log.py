"""What was worked on, by day and session. All of it is quoted from the journal, with no model."""

import os
from collections import Counter
from itertools import islice
from pathlib import Path
from sqlite3 import Connection

from remora.api import resuming
from remora.api.caller import Caller
from remora.api.results import LogEntry, LoggedCommit, LoggedFailure, LoggedTask
from remora.api.searching import Moment, moment
from remora.base import addresses, clock
from remora.base.errors import RemoraError
from remora.base.files import spelling
from remora.base.repository import Place, locate
from remora.journal import cursors, projects, sessions, work_log
from remora.journal.sessions import Session
from remora.journal.work_log import Stretch, Wanted
from remora.recall.story import commands, exchanges, setbacks, tasks
from remora.recall.story.exchanges import Exchange
from remora.recall.story.files import ProjectFiles

MAX_ENTRIES = 10_000
USUAL_PERIOD = "7d"


def entries(
    caller: Caller,
    limit: int,
    *,
    since: Moment | None = None,
    until: Moment | None = None,
    file: str | os.PathLike[str] | None = None,
    branch: str | None = None,
    all_projects: bool = False,
) -> list[LogEntry]:
    """Newest first. With no period, file or branch, those of the last week."""
    if not 1 <= limit <= MAX_ENTRIES:
        raise RemoraError(f"the limit must be from 1 to {MAX_ENTRIES:,}, not {limit}")
    if (since, until, file, branch) == (None,) * 4:
        since = USUAL_PERIOD
    first, last = moment("since", since) or 0, moment("until", until)
    if last is not None and last < first:
        raise RemoraError(f"since ({since}) is later than until ({until}); swap them")
    db, privacy, own = caller.runtime.db, caller.runtime.settings.privacy, caller.project
    here, names = caller.place, projects.names(db)
    others = [id_ for id_ in names if all_projects and projects.may_leave(db, privacy, id_)]
    path = None if file is None else _in_project(caller, file)
    wanted = Wanted([own, *others], first, work_log.END_OF_TIME if last is None else last, branch, path)
    told = (
        _entry(db, here, names[session.project], session, stretch, wanted)
        for stretch in work_log.stretches(db, wanted)
        if (session := sessions.get(db, stretch.session))
    )
    return list(islice(filter(None, told), limit))


def _in_project(caller: Caller, file: str | os.PathLike[str]) -> str:
    """A path as actions name it. It need not exist any more, and may be given from the root, as the log prints it."""
    place, typed = caller.place, os.path.expanduser(file)
    path = Path(os.path.abspath(place.folder / typed))
    from_root = Path(os.path.abspath(place.root / typed))
    path = max(path, from_root, key=lambda each: (each.exists(), each.parent.exists()))
    if not path.is_relative_to(place.root):
        path = path.resolve()
    there = locate(path)
    root = there.root if place.git_folder and there.git_folder == place.git_folder else place.root
    if not path.is_relative_to(root):
        raise RemoraError(f"{spelling(typed)} is outside this project ({place.root}); run it in that file's project")
    return spelling("/".join(path.relative_to(root).parts))


def _entry(
    db: Connection, here: Place, project: str, session: Session, stretch: Stretch, wanted: Wanted
) -> LogEntry | None:
    def is_wanted(path: str) -> bool:
        return not wanted.path or f"{path}/".startswith(f"{wanted.path}/")

    said = [each for each in _read(db, here, stretch) if wanted.branch in (None, *_branches(each))]
    if wanted.path is None:
        found = tasks.of_day(said) if said else []
    else:
        found = list(tasks.that_changed(said, is_wanted)) if said else []
        said = _edits_and_commits(said, [any(map(is_wanted, each.changed)) for each in said])
    files = Counter(path for each in said for path in each.changed if is_wanted(path))
    done = [action for each in said for action in each.actions]
    commits = [LoggedCommit(*commit) for action in done for commit in action.commits]
    if not (found or files or commits):
        return None
    is_whole = wanted.path is None
    check = commands.last_check(said) if is_whole else None
    is_cut_off = not said[-1].answered and bool(said[-1].request or said[-1].actions)
    return LogEntry(
        clock.local_date(stretch.last_at),
        clock.to_iso(stretch.first_at),
        clock.to_iso(stretch.last_at),
        project,
        session.id,
        addresses.of_session(session.id),
        session.harness,
        session.title,
        list(dict.fromkeys(branch for each in said for branch in _branches(each))),
        [LoggedTask(addresses.of_message(task.message.id), task.asked, task.outcome) for task in found],
        [path for path, _ in files.most_common()],
        list(dict.fromkeys(commits)),
        [LoggedFailure(*each) for each in setbacks.of(done)] if is_whole else [],
        f"{check[0]}: `{check[1]}`" if check and check[0] != commands.UNKNOWN else None,
        is_whole and is_cut_off and stretch.last_at >= session.updated_at,
        resuming.commands(db, [session.id]).get(session.id),
    )


def _read(db: Connection, here: Place, stretch: Stretch) -> list[Exchange]:
    turns, cursor = work_log.turns(db, stretch, exchanges.LONGEST_NARRATION), cursors.get(db, stretch.session)
    folder = cursor.folder if cursor else str(here.root)
    began = here if folder == str(here.folder) else locate(folder)
    files = ProjectFiles(began, str(here.root), began.subfolder())
    return exchanges.gather(((turn, turn.own_words) for turn in turns), work_log.done(db, stretch), files)


def _branches(exchange: Exchange) -> list[str]:
    return [each.branch for each in (exchange.prompt, *exchange.actions, exchange.reply) if each and each.branch]


def _edits_and_commits(said: list[Exchange], edited: list[bool]) -> list[Exchange]:
    """The turns that changed a file, and after each the next one that made a commit, which most likely holds it."""
    kept, uncommitted = [], False
    for exchange, has_edited in zip(said, edited, strict=True):
        commits = any(action.commits for action in exchange.actions)
        if has_edited or (uncommitted and commits):
            kept.append(exchange)
            uncommitted = not commits
    return kept
