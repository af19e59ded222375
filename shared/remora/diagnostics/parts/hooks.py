"""Whether each harness's hooks are installed, and work."""

import os
from collections.abc import Iterator

from remora import harnesses
from remora.errors import RemoraError, explain
from remora.health import Check
from remora.repository import Place
from remora.runtime import Runtime

# Before the worker's part, which shows what these runs have recorded.
ORDER = 25


def checks(runtime: Runtime, place: Place) -> Iterator[Check]:
    from remora_installers import probe

    found: list[Check] = []
    for name in harnesses.NAMES:
        try:
            found += probe.checks(name, runtime.home, os.getcwd())
        except (RemoraError, OSError) as error:
            found.append(Check(f"{name} hooks", "error", explain(error)))
    yield from found or [Check("hooks", "warning", "no harness was found; run `remora install --harness NAME`")]
    if os.environ.get("REMORA_OFF", "") not in ("", "0"):
        yield Check("hooks", "warning", "REMORA_OFF is set, so agents started from this shell have no memory; unset it")
