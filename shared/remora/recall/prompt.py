"""What a prompt is given: the few hits that clearly bear on it."""

from remora.recall.items import Item
from remora.recall.search import Filter, search
from remora.recall.situation import Situation
from remora.runtime import Runtime
from remora.terms import terms

CANDIDATES = 20
MAX_ITEMS = 4
PASSAGE_CHARACTERS = 500


def prompt_items(runtime: Runtime, situation: Situation, prompt: str) -> list[Item]:
    """Best first. `prompt` has not passed the privacy gate yet."""
    query = situation.policy.clean(prompt)
    wanted, view = set(terms(query)), situation.view
    items = []
    for hit in search(runtime, query, Filter(situation.project(runtime)), CANDIDATES, patient=not situation.session):
        own = hit.session == situation.session and hit.created_at >= view.compacted_at
        shared = len(wanted & set(terms(hit.content)))
        relevant = (shared >= 2 and shared * 3 >= len(wanted)) or (shared and hit.similarity >= 0.45)
        labels = tuple(filter(None, (hit.harness, hit.author or hit.role)))
        item = Item(hit.id, hit.uri, hit.content[:PASSAGE_CHARACTERS], hit.created_at, labels, hit.score, hit.revision)
        if relevant and not own and item.key not in view.shown:
            items.append(item)
    return items[:MAX_ITEMS]
