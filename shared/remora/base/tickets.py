"""Tickets: what hooks leave on disk so that the worker can capture later."""

import json
import os
import threading
from collections import deque
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from remora.base.home import Home
from remora_hooks import spool

SPARES = 256
MAX_UNSAVED = 10_000


@dataclass(frozen=True)
class Ticket:
    harness: str
    event: str  # a value of `harnesses.events.Kind`, or one of a later release
    at: int
    payload: dict[str, str] = field(default_factory=dict)  # ids and paths from the hook's input
    env: dict[str, str] = field(default_factory=dict)  # where the harness keeps its files
    reply_length: int | None = None
    text: str = ""  # only after the privacy gate, and only for a harness that may lose it
    probe: bool = False  # sent by `remora doctor`; it leaves no trace
    unsaved: str = ""  # why the hook could not write it in the usual way
    in_spare: bool = False  # it then wrote it over a spare

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Ticket":
        """Keys of a later release are ignored."""
        return cls(**{key: value for key, value in data.items() if key in cls.__dataclass_fields__})


def write(home: Home, ticket: Ticket) -> bool:
    """Returns whether that took a spare."""
    return spool.write_ticket(str(home.root), json.dumps(asdict(ticket)).encode(), ticket.at) is not None


class Reserve:
    """For a full disk, the worker lays by spare tickets. What finds no spare waits in its memory."""

    def __init__(self) -> None:
        self._unsaved: deque[Ticket] = deque(maxlen=MAX_UNSAVED)
        self._lacks_spares = True
        self._restoring = threading.Lock()

    @property
    def holds_text(self) -> bool:
        """Unlike the rest, it may be in no transcript."""
        return any(ticket.text for ticket in self._unsaved.copy())

    def note(self, ticket: Ticket) -> None:
        if ticket.unsaved:
            self._lacks_spares = True
            if not ticket.in_spare:
                self._unsaved.append(ticket)

    def write(self, home: Home, ticket: Ticket) -> None:
        try:
            if write(home, ticket):
                self._lacks_spares = True
        except OSError:
            self._unsaved.append(ticket)

    def restore(self, home: Home) -> None:
        """Raises OSError if a ticket still finds no room."""
        with self._restoring:
            while self._unsaved:
                if write(home, replace(self._unsaved[0], unsaved="")):
                    self._lacks_spares = True
                self._unsaved.popleft()
            if self._lacks_spares:
                self._lacks_spares = False
                try:
                    spool.lay_by_spares(str(home.root), SPARES)
                except OSError:
                    self._lacks_spares = True


def read(path: Path) -> Ticket:
    """Raises ValueError, TypeError or AttributeError if it is damaged."""
    ticket = Ticket.from_json(json.loads(path.read_bytes()))
    texts = (ticket.harness, ticket.event, ticket.text, *ticket.payload.keys(), *ticket.env.values())
    if not (isinstance(ticket.at, int) and 0 <= ticket.at < 1 << 63 and all(isinstance(text, str) for text in texts)):
        raise TypeError("a field is of the wrong type")
    return ticket


def waiting(home: Home) -> list[Path]:
    """Oldest first."""
    folder = home.root / "tickets"
    names = os.listdir(folder) if folder.is_dir() else []
    return [folder / name for name in sorted(names) if name.endswith(".json")]


def times(home: Home) -> list[int]:
    """When the events of the waiting tickets took place, oldest first. Empty if the folder cannot be read."""
    try:
        names = os.listdir(home.root / "tickets")
    except OSError:
        return []
    return sorted(int(at) for name in names if name.endswith(".json") and (at := name.partition("-")[0]).isdecimal())
