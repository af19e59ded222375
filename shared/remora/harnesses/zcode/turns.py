"""What is known of a session's latest turns. ZCode's sources share no id but the turn's."""

from typing import TypedDict

from remora.harnesses.base import State
from remora.journal.messages import Message

REMEMBERED_TURNS = 8
NOT_TYPED = (
    "[Request interrupted by user",
    "Output token limit hit.",
    "This session is being continued from a previous conversation",
)
BROWSER_REQUEST = "## My request for ZCode:\n"
STEER_START = "The user sent a new message while you were working:\n"


def typed_text(text: str) -> str | None:
    """What the user typed, out of a message with the `user` role."""
    wrapped = text.startswith("<system-reminder>") and text.rstrip().endswith("</system-reminder>")
    if wrapped or text.startswith((*NOT_TYPED, STEER_START)) or text.strip() == "Tool loaded.":
        return None
    if text.startswith("<in-app-browser-context"):
        text = text.partition(BROWSER_REQUEST)[2]
    return text if text.strip() else None


class Turn(TypedDict):
    user: int  # messages counted so far, by role
    assistant: int
    heard: int  # the next reply's ordinal, if the rollout lacks those that Stop events told of
    whole: bool  # no line is missing, so the ordinals are the true ones
    known: bool  # the rollout or the database has it
    replied: bool  # one of its calls has succeeded
    calls: list[str]  # rollout lines already read
    lengths: list[int]  # of its replies, to recognise a Stop event's text
    guesses: dict[str, int]  # the lengths of its provisional messages, by id
    closed: bool  # the database has given all of it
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
        if moment > self.state.get("time", 0):
            self.state["time"] = moment
        return moment

    def get(self, turn_id: str) -> Turn:
        if turn_id not in self._turns:
            if len(self._turns) >= REMEMBERED_TURNS:
                # The rollout's latest turn may go on, however many older ones late tickets tell of.
                del self._turns[next(id_ for id_ in self._turns if id_ != self.state.get("latest"))]
            self._turns[turn_id] = Turn(
                user=0,
                assistant=0,
                heard=0,
                whole=True,
                known=False,
                replied=False,
                calls=[],
                lengths=[],
                guesses={},
                closed=False,
                steered=0,
            )
        return self._turns[turn_id]

    def find(self, turn_id: str | None) -> Turn | None:
        return self._turns.get(turn_id or "")

    def drop(self, turn_id: str) -> None:
        del self._turns[turn_id]

    def unsure(self) -> list[str]:
        """Turns that only a hook or a broken stretch of the rollout has told of."""
        return [
            id_ for id_, turn in self._turns.items() if not turn["closed"] and not (turn["known"] and turn["whole"])
        ]

    def passed_over(self) -> list[str]:
        """Turns of which there is nothing but a hook's prompt, though a later one is on record."""
        order = list(self._turns.items())
        newest = max((index for index, (_, turn) in enumerate(order) if turn["known"]), default=0)
        return [id_ for id_, turn in order[:newest] if not turn["known"] and not turn["heard"]]

    def knows(self, turn_id: str) -> bool:
        return turn_id in self._turns and self._turns[turn_id]["known"]

    def has_reply(self, turn_id: str, length: int | None) -> bool:
        return turn_id in self._turns and (not length or length in self._turns[turn_id]["lengths"])


def make_message(
    turn_id: str, turn: Turn, role: str, ordinal: int, text: str, at: int, *, provisional: bool
) -> Message:
    made = Message(message_id(turn_id, role, ordinal), role, text, at, provisional=provisional)
    if provisional:
        turn["guesses"][made.id] = len(text.strip())
    return made
