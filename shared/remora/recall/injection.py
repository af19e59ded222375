"""Put together the context for one event."""

from collections.abc import Iterable

from remora.notes import workspace
from remora.recall.items import Item, Recalled, pack, render
from remora.recall.situation import Situation
from remora.runtime import Runtime


def inject(
    runtime: Runtime, situation: Situation, *, prompt: str | None, starting: bool, forked: bool = False
) -> Recalled:
    """What a session is given at its start, with a prompt, or both at once. It is added to `situation.view`."""
    outdated = workspace.refresh_for_prompt(runtime)
    policy, shown = situation.policy, situation.view.shown
    items: list[Item] = []

    def add(candidates: Iterable[Item], max_tokens: int) -> None:
        unseen = (item for item in candidates if item.key not in shown and item.id not in outdated)
        items[:] = pack(unseen, max_tokens, situation.fits, before=items)
        shown.update(item.key for item in items)

    if starting:
        from remora.handoff import brief
        from remora.recall.start import start_items

        # A fork has its parent's turns in view, and a session that is resumed has had its own back.
        compacted = situation.view.compacted_at and not situation.view.started
        recap = None if forked else (brief.settled if compacted else brief.where_left_off)(runtime, situation)
        if recap and recap.key not in shown and situation.fits(render([recap])):
            items.append(recap)
            shown.update([recap.key, *recap.quotes])
        add(start_items(runtime, situation), policy.start_tokens)
    if prompt:
        from remora.recall.prompt import prompt_items

        add(prompt_items(runtime, situation, prompt), policy.max_tokens)
    return Recalled(render(items), items)
