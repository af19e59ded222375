"""Search and recall as the API, the CLI and MCP ask the worker for them."""

from typing import Any

from remora import clock
from remora.notes import workspace
from remora.recall.injection import inject
from remora.recall.situation import situate
from remora.runtime import Runtime
from remora.worker.operations import operation


@operation
def search(runtime: Runtime, *, folder: str, query: str, limit: int, within: dict[str, Any]) -> list[dict[str, Any]]:
    """`within` holds fields of `Filter`."""
    from remora.recall.search import Filter, search

    situation = situate(runtime, folder)
    if situation.policy.mode == "off":
        return []
    workspace.refresh(runtime)
    hits = search(runtime, situation.policy.clean(query), Filter(situation.project(runtime), **within), limit)
    fields = ("id", "uri", "kind", "session", "harness", "role", "author", "content")
    return [
        {name: getattr(hit, name) for name in fields}
        | {"created_at": clock.to_iso(hit.created_at), "score": round(hit.score, 4)}
        for hit in hits
    ]


@operation
def recall(runtime: Runtime, *, folder: str, prompt: str) -> dict[str, Any]:
    situation = situate(runtime, folder)
    recalled = inject(runtime, situation, prompt=prompt if situation.policy.recall else None, starting=False)
    items = [
        {"id": item.id, "uri": item.uri, "content": item.content, "score": round(item.score, 4)}
        for item in recalled.items
    ]
    return {"context": recalled.context, "items": items}
