"""Put together the context for one event."""

from remora.notes import workspace
from remora.recall.items import Item, Recalled, pack, render
from remora.recall.situation import Situation
from remora.runtime import Runtime


def inject(runtime: Runtime, situation: Situation, *, prompt: str | None, starting: bool) -> Recalled:
    """What a session is given at its start, with a prompt, or both at once."""
    outdated = workspace.refresh_for_prompt(runtime)
    policy, shown = situation.policy, situation.view.shown
    items: list[Item] = []
    if starting:
        from remora.recall.start import start_items

        unseen = (item for item in start_items(runtime, situation) if item.key not in shown and item.id not in outdated)
        items = pack(unseen, policy.start_tokens, situation.fits)
    if prompt:
        from remora.recall.prompt import prompt_items

        found = (item for item in prompt_items(runtime, situation, prompt) if item.id not in outdated)
        items = pack(found, policy.max_tokens, situation.fits, before=items)
    return Recalled(render(items), items)
