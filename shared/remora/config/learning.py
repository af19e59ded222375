"""The settings for learning with a model."""

from dataclasses import dataclass

from remora.config.section import Section


@dataclass(frozen=True)
class LearningSettings(Section):
    """The [learning] table."""
