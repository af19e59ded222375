"""Search the backend beside the local search: with a deadline, and not waiting at all while it is away."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future

from remora.base.errors import RemoraError, explain
from remora.features.backends import registry
from remora.journal import messages, notes, projects, tombstones, unwrapping
from remora.recall.candidates import Candidate, Filter, Found, Hit
from remora.recall.query import Query
from remora.runtime import Runtime, health

PATIENT_SECONDS = 5.0
PROBE_EVERY_SECONDS = 5.0

log = logging.getLogger(__name__)


class Breaker:
    """Opens at the first failure. Then searches go out only as probes, and one that is in time closes it."""

    def __init__(self) -> None:
        self.fingerprint: object = None
        self.probe_at: float | None = None  # None while closed
        self.reported_well = False


def begin(runtime: Runtime, query: Query, within: Filter, count: int, *, patient: bool) -> Callable[[], Found]:
    """Start the search, and return the function that waits for it. Neither raises.

    There are no candidates with no backend, outside the worker, or for a project that keeps its text.
    """
    settings, residents = runtime.settings.backend, runtime.residents
    if not settings.url.strip() or residents is None or not query.text.strip():
        return Found
    if not projects.may_leave(runtime.db, runtime.settings.privacy, within.project):
        return Found
    breaker, started = residents.get(Breaker), time.monotonic()
    if (fingerprint := registry.fingerprint(settings)) != breaker.fingerprint:
        breaker.fingerprint, breaker.probe_at = fingerprint, None
    probing = breaker.probe_at is not None
    if breaker.probe_at is not None:
        if started < breaker.probe_at:
            return Found
        breaker.probe_at = started + PROBE_EVERY_SECONDS
    seconds = PATIENT_SECONDS if patient else settings.search_seconds
    answer: Future[Found] = Future()

    def trip(cause: str) -> None:
        breaker.probe_at, breaker.reported_well = time.monotonic() + PROBE_EVERY_SECONDS, False
        health.failed(runtime.home, registry.SEARCH_AREA, f"recall is local for now: {cause}")

    def ask() -> None:
        found = Found()
        try:
            with residents.runtime(runtime.home) as own, registry.opened(own, settings) as backend:
                found = backend.search(own, query, within, count, seconds)
            if time.monotonic() - started <= settings.search_seconds:
                breaker.probe_at = None
                if not breaker.reported_well:
                    breaker.reported_well = True
                    health.succeeded(runtime.home, registry.SEARCH_AREA)
        except Exception as error:
            log.warning("the backend's search failed", exc_info=not isinstance(error, RemoraError))
            trip(explain(error))
        finally:
            answer.set_result(found)

    def wait() -> Found:
        try:
            found = answer.result(max(started + seconds - time.monotonic(), 0))
        except TimeoutError:
            trip(f"{registry.name(settings)} did not answer in time; check the server")
            return Found()
        wanted = [each for each in found.candidates if _is_wanted(runtime, within, each.hit)]
        for each in wanted:
            each.hit.content = _own_words(runtime, within, each)
        return Found([each for each in wanted if each.hit.content], found.statistics)

    threading.Thread(target=ask, name="backend-search", daemon=True).start()
    return Found if probing and not patient else wait


def _own_words(runtime: Runtime, within: Filter, candidate: Candidate) -> str:
    """A backend holds messages whole, and a server's own memory may quote one."""
    db, hit = runtime.db, candidate.hit
    if hit.kind == "message" and (message := messages.get(db, hit.id)):
        return message.own_words
    if hit.role == "user" or (candidate.vouched and not notes.get(db, hit.id)):
        return unwrapping.own_words(db, within.project, hit.session or "", hit.content)
    return hit.content


def _is_wanted(runtime: Runtime, within: Filter, hit: Hit) -> bool:
    """The backend may not have heard of an erasure or an edit yet, and its scoping is not taken on trust.

    Only a backend can apply the filters on a note's tags and scope.
    """
    db = runtime.db
    project = hit.project and projects.current_id(db, hit.project)
    if project not in (None, within.project) and not (
        within.all_projects and projects.may_leave(db, runtime.settings.privacy, project)
    ):
        return False
    pairs = (within.session, hit.session), (within.harness, hit.harness), (within.kind, hit.kind)
    if any(wanted not in (None, actual) for wanted, actual in pairs):
        return False
    if hit.created_at < (within.since or 0) or (within.until is not None and hit.created_at >= within.until):
        return False
    if note := notes.get(db, hit.id):
        shared = note.project == within.project or projects.may_leave(db, runtime.settings.privacy, note.project)
        return shared and notes.recallable(note) and note.content.strip() == hit.content.strip()
    if message := messages.get(db, hit.id):
        hit.recallable = not message.aside
    elif hit.session and messages.in_muted_session(db, hit.session):
        hit.recallable = False
    return not (tombstones.is_buried(db, hit.id) or (message and message.withdrawn))
