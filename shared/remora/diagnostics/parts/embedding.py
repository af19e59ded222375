"""Whether search by meaning is available."""

from collections.abc import Iterator
from typing import Any

from remora.diagnostics import Check
from remora.recall import model
from remora.repository import Place
from remora.runtime import Runtime

ORDER = 40


def status(runtime: Runtime, place: Place) -> dict[str, Any]:
    settings = runtime.settings.embedding
    return {"search": "keywords" if model.missing(settings) else f"keywords and {settings.model}"}


def checks(runtime: Runtime, place: Place) -> Iterator[Check]:
    settings = runtime.settings.embedding
    if reason := model.missing(settings):
        yield Check("embedding", "warning", f"search is by keyword only: {reason}")
    else:
        yield Check("embedding", "ok", settings.model)
