"""The settings for chat sources."""

from dataclasses import dataclass

from remora.config.section import Section


@dataclass(frozen=True)
class ChatSettings(Section):
    """The [chats] table."""
