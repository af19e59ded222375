"""What a session is told at its start: the user's profile, preferences and entities."""

from collections.abc import Iterator

from remora import addresses, tokens
from remora.journal.notes import recallable
from remora.notes import workspace
from remora.recall.items import Item
from remora.recall.situation import Situation
from remora.runtime import Runtime

TYPES = ("profile", "preference", "entity")


def start_items(runtime: Runtime, situation: Situation) -> Iterator[Item]:
    """Most important first."""
    notes = [
        note
        for note in workspace.current(runtime, situation.project(runtime))
        if note.type in TYPES and recallable(note)
    ]
    for note in sorted(notes, key=lambda note: TYPES.index(note.type)):
        content = _opening(note.content, situation.policy.start_tokens // 2)
        yield Item(
            note.id,
            addresses.of_note(note.path),
            content,
            note.updated_at,
            (note.type,),
            revision=note.revision,
        )


def _opening(text: str, max_tokens: int) -> str:
    """One long note must not crowd out the rest; its address leads to the whole."""
    kept: list[str] = []
    for line in text.splitlines():
        max_tokens -= tokens.estimate(line) + 1
        if max_tokens < 0:
            return "\n".join([*kept, "…"]) if kept else f"{line[:200]}…"
        kept.append(line)
    return text
