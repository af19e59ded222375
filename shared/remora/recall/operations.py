"""Search and recall as the API, the CLI and MCP ask the worker for them."""

from typing import Any

from remora.base import clock
from remora.notes import shared, workspace
from remora.recall import explanation, silence
from remora.recall import search as searching
from remora.recall.candidates import Filter
from remora.recall.injection import inject
from remora.recall.items import Recalled
from remora.recall.retrieval import work
from remora.recall.situation import Situation, situate
from remora.runtime import Runtime

WORK_SHARE = 3  # one place in so many


def search(runtime: Runtime, *, folder: str, query: str, limit: int, within: dict[str, Any]) -> list[dict[str, Any]]:
    """`within` holds fields of `Filter`."""
    situation = situate(runtime, folder)
    if situation.policy.mode == "off":
        return []
    workspace.refresh(runtime)
    wanted = Filter(situation.project(runtime), **within)
    query = situation.policy.clean(query)
    done = work.find(runtime, query, wanted, limit)
    if wanted.kind in work.KINDS:
        return done
    place = situation.place
    theirs = shared.in_checkout(runtime, place, patient=True)
    hits = searching.search(runtime, query, wanted, limit, subfolder=place.subfolder(), in_checkout=theirs)
    # Work takes a share of the places, and those that are left over.
    del hits[limit - min(len(done), limit // WORK_SHARE) :]
    fields = ("id", "uri", "kind", "session", "harness", "role", "author", "content")
    said = [
        {name: getattr(hit, name) for name in fields}
        | {"created_at": clock.to_iso(hit.created_at), "score": round(hit.score, 4)}
        for hit in hits
    ]
    return work.among(said, done[: limit - len(said)], query)


def recall(runtime: Runtime, *, folder: str, prompt: str) -> dict[str, Any]:
    return _to_json(_recalled(runtime, situate(runtime, folder), prompt))


def explain(runtime: Runtime, *, folder: str, prompt: str) -> dict[str, Any]:
    """What `recall` gives, with each candidate's signals and why it was taken or left."""
    situation = situate(runtime, folder)
    recalled = _recalled(runtime, situation, prompt)
    return _to_json(recalled) | explanation.explain(runtime, situation, prompt, recalled)


def _recalled(runtime: Runtime, situation: Situation, prompt: str) -> Recalled:
    if not situation.policy.recall:
        return Recalled("", [], silence="paused" if situation.is_paused else "off")
    if not prompt:
        return Recalled("", [], silence="no topic")
    return inject(runtime, situation, prompt=prompt, starting=False)


def _to_json(recalled: Recalled) -> dict[str, Any]:
    items = [
        {"id": item.id, "uri": item.uri, "content": item.content, "score": round(item.score, 4)}
        for item in recalled.items
    ]
    return {"context": recalled.context, "items": items, "silence": silence.REASONS.get(recalled.silence)}
