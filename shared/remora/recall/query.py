"""What a prompt or a search asks for."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass
class Query:
    text: str  # has passed the privacy gate, and is cut to a few thousand characters
    terms: list[str]  # distinct, as `remora.terms` makes them
    vector: Sequence[float] | None = None  # of length 1
    embedder: str | None = None  # the identity of what made the vector
