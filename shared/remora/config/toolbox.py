"""The settings for notes, summaries, context assembly and hand-off."""

from dataclasses import dataclass

from remora.config.section import Section


@dataclass(frozen=True)
class NotesSettings(Section):
    """The [notes] table."""


@dataclass(frozen=True)
class SummarySettings(Section):
    """The [summaries] table."""


@dataclass(frozen=True)
class ContextSettings(Section):
    """The [context] table."""


@dataclass(frozen=True)
class HandoffSettings(Section):
    """The [handoff] table."""
