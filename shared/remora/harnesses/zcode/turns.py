"""What is known of a session's latest turns. ZCode's sources share no id but the turn's."""

from typing import TypedDict

from remora.harnesses.base import State

REMEMBERED_TURNS = 8


class Turn(TypedDict):
    user: int  # messages counted so far, by role
    assistant: int
    heard: int  # the next reply's ordinal, if the rollout lacks those that Stop events told of
    whole: bool  # no line is missing, so the ordinals are the true ones
    known: bool  # the rollout or the database has it
    calls: list[str]  # rollout lines already read
    lengths: list[int]  # of its replies, to recognise a Stop event's text
    steered: int  # how many steers the last, failed call carried; its retry repeats them


def id_prefix(turn_id: str) -> str:
    return f"zcode:{turn_id}:"


def message_id(turn_id: str, role: str, ordinal: int) -> str:
    """It leaves out the session, so that a fork's copies are the same messages."""
    return f"{id_prefix(turn_id)}{role}:{ordinal}"


class Turns:
    """A view of the cursor's state."""

    def __init__(self, state: State) -> None:
        self.state = state
        self._turns: dict[str, Turn] = state.setdefault("turns", {})

    @property
    def gap(self) -> bool:
        """Whether the database has something to settle."""
        return bool(self.state.get("gap"))

    @gap.setter
    def gap(self, value: bool) -> None:
        self.state["gap"] = value

    @property
    def time(self) -> int:
        return int(self.state.get("time", 0))

    def saw(self, moment: int) -> int:
        self.state["time"] = max(self.time, moment)
        return moment

    def get(self, turn_id: str) -> Turn:
        if turn_id not in self._turns:
            self._turns[turn_id] = Turn(
                user=0, assistant=0, heard=0, whole=True, known=False, calls=[], lengths=[], steered=0
            )
            if len(self._turns) > REMEMBERED_TURNS:
                del self._turns[next(iter(self._turns))]
        return self._turns[turn_id]

    def knows(self, turn_id: str) -> bool:
        return turn_id in self._turns and self._turns[turn_id]["known"]

    def has_reply(self, turn_id: str, length: int | None) -> bool:
        return turn_id in self._turns and (not length or length in self._turns[turn_id]["lengths"])

    def only_heard(self, before: list[str]) -> list[str]:
        """Turns older than one of `before`, of which there is nothing but a hook's prompt."""
        order = list(self._turns)
        newest = max((order.index(turn_id) for turn_id in before if turn_id in self._turns), default=0)
        return [id_ for id_ in order[:newest] if not self._turns[id_]["known"] and not self._turns[id_]["heard"]]
