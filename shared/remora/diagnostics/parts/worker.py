"""The worker, and the failures that it and the hooks have recorded."""

from collections.abc import Iterator
from typing import Any

from remora import clock, harnesses, health
from remora.health import Check
from remora.ipc import client
from remora.repository import Place
from remora.runtime import Runtime
from remora_hooks import relay

ORDER = 30


def status(runtime: Runtime, place: Place) -> dict[str, Any]:
    pid = client.running(runtime.home)
    problems = [problem.cause for problem in health.problems(runtime.home)]
    return {"worker": {"running": pid is not None, "pid": pid}, "problems": list(dict.fromkeys(problems))}


def checks(runtime: Runtime, place: Place) -> Iterator[Check]:
    home = runtime.home
    try:
        reply = client.send(home, "ping")
        yield Check("worker", "ok", "running" if reply else "not running; the next hook starts it")
    except relay.Unanswered:
        yield Check("worker", "error", "the worker is hung; the next hook replaces it, or run `remora stop`")
    problems, mended = health.problems(home), health.mended(home)
    for name in harnesses.NAMES:
        own = [problem for problem in problems + mended if problem.area.startswith(f"{name}.")]
        recall, capture = (health.last_success(home, f"{name}.{area}") for area in ("recall", "capture"))
        if own or recall or capture:
            error = f"{_when(own[0].at)}: {own[0].cause}" if own else "none"
            detail = f"last good recall {_when(recall)}; last good capture {_when(capture)}; last error {error}"
            yield Check(f"{name} activity", "error" if own and own[0] in problems else "ok", detail)
    for problem in problems:
        if problem.area.partition(".")[0] not in harnesses.NAMES:
            yield Check(problem.area, "error", f"{_when(problem.at)}: {problem.cause}")


def _when(moment: int | None) -> str:
    return clock.to_iso(moment // 1000 * 1000) if moment else "never"
