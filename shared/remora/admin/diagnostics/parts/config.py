"""Whether the config files load, and what they allow here."""

from collections.abc import Iterator
from typing import Any

from remora.base import clock
from remora.base.repository import Place
from remora.config.loading import PROJECT_FILE
from remora.journal import pauses, projects
from remora.runtime import Runtime
from remora.runtime.health import Check

ORDER = 10


def status(runtime: Runtime, place: Place) -> dict[str, Any]:
    policy = runtime.policy(place)
    project: dict[str, Any] = {"id": projects.identify(runtime.db, place), "folder": str(place.root)}
    paused = pauses.is_paused(runtime.db, "", project["id"], clock.now())
    project |= {"remote": place.remote, "privacy": policy.mode}
    project |= {"capture": policy.capture and not paused, "recall": policy.recall and not paused, "paused": paused}
    if policy.mode != "on":
        project["set_by"] = (
            PROJECT_FILE if policy.project_mode == policy.mode else f"[privacy] in {runtime.home.config}"
        )
    return {"home": str(runtime.home.root), "project": project}


def checks(runtime: Runtime, place: Place) -> Iterator[Check]:
    policy = runtime.policy(place)
    yield Check("config", "ok", f"valid; this project is {policy.mode}")
    if not policy.redact:
        yield Check("redaction", "warning", "privacy.redact is false, so keys and passwords are stored as typed")
