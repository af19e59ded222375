"""The settings for a memory backend."""

from dataclasses import dataclass

from remora.config.section import Section


@dataclass(frozen=True)
class BackendSettings(Section):
    """The [backend] table."""
