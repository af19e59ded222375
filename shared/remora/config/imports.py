"""The settings for importing."""

from dataclasses import dataclass

from remora.config.section import Section


@dataclass(frozen=True)
class ImportSettings(Section):
    """The [imports] table."""
