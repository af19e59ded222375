"""The settings for folder sync."""

from dataclasses import dataclass

from remora.config.section import Section


@dataclass(frozen=True)
class SyncSettings(Section):
    """The [sync] table."""
