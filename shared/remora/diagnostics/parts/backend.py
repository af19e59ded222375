"""Where this project's text goes, and whether it gets there."""

import os
from collections.abc import Iterator
from typing import Any

from remora.backends import choice, outbox, overview, registry
from remora.backends.openviking import commit_log
from remora.diagnostics import Check
from remora.errors import RemoraError
from remora.journal import projects
from remora.repository import Place
from remora.runtime import Runtime
from remora.worker.client import WorkerClient

ORDER = 40


def status(runtime: Runtime, place: Place) -> dict[str, Any]:
    db, settings = runtime.db, runtime.settings
    try:
        kind = registry.kind(settings.backend)
    except RemoraError as error:
        return {"backend": {"name": "invalid", "text_goes_to": f"the journal on this machine, since {error}"}}
    policy = runtime.policy(place)
    shared = policy.mode == "on" and projects.may_leave(db, settings.privacy, projects.identify(db, place))
    destination = "the journal on this machine, and to no backend" if policy.capture else "nowhere: capture is off"
    if kind is None:
        return {"backend": {"name": "local", "text_goes_to": destination}}
    name = choice.follow(runtime)
    if shared and policy.capture:
        destination = f"the journal on this machine, then {kind.title} at {name}"
    report: dict[str, Any] = {"name": kind.title, "url": name, "text_goes_to": destination}
    report |= {"pending": outbox.count(db, name, "queued"), "set_aside": outbox.count(db, name, "aside")}
    if kind is registry.OPENVIKING:
        report["commits"] = commit_log.counts(db, name)
        report["failed_extractions"] = [
            f"{task['session']}: {task['reason']}; `remora queue --retry` runs it again"
            for task in commit_log.tasks(db, name, "failed")
        ]
    return {"backend": report}


def checks(runtime: Runtime, place: Place) -> Iterator[Check]:
    settings = runtime.settings.backend
    if registry.kind(settings) is None:
        yield Check("backend", "ok", "none is chosen")
        return
    name, worker = choice.follow(runtime), WorkerClient(runtime.home)
    if failed := len(commit_log.tasks(runtime.db, name, "failed")):
        yield Check("extraction", "warning", f"{failed} failed on the server; `remora queue` says why")
    if registry.is_openviking(settings) and (named := os.environ.get("OPENVIKING_URL")):
        from remora.backends.openviking import credentials

        if not credentials.is_for(named, credentials.normal_url(settings.url)):
            detail = "it names another server than backend.url, so the OPENVIKING_* variables are not used"
            yield Check("OPENVIKING_URL", "warning", detail)
    try:
        server = worker.call(runtime, overview.check)
    finally:
        worker.release()
    yield Check("backend", "ok", f"{server}; {outbox.count(runtime.db, name, 'queued')} pending")
