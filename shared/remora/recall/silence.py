"""Why a prompt was given nothing. The activity log keeps the key, and `remora why` gives the words."""

from collections.abc import Sequence

from remora.recall.items import Item
from remora.recall.stages.values import Decision

REASONS = {
    "off": "recall is turned off here",
    "paused": "memory is paused here until `remora resume`",
    "no topic": "the prompt names no topic to search for",
    "no match": "nothing from other sessions or from notes matches the prompt",
    "too weak": "something matched, but too weakly to be worth the agent's attention",
    "in view": "the session already had what matches",
    "nothing to quote": "what matched was an aside, a repeat, or has since been corrected",
    "no room": "what matched did not fit in `recall.max_tokens`",
}


def reason(decision: Decision, offered: Sequence[Item], shown: set[str]) -> str:
    """`offered` is what came of the decision. None of it was given."""
    if offered:
        return "in view" if all(item.key in shown for item in offered) else "no room"
    if decision.ranking.gathered.prompt.query.is_trivial:
        return "no topic"
    if decision.gate is None:
        return "no match"
    if any(why.endswith("in view") for why in decision.left.values()):
        return "in view"
    return "nothing to quote" if decision.picks else "too weak"
