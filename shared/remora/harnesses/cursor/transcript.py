"""Cursor's transcript: one message a line, with no ids and no tool results, and the minute only of a prompt.

So an id is a digest of the chat's first prompt, the message's place and its text, which a copy of the chat shares.
A prompt is dated by its hook if one ran, since a pause begins and ends within a minute, and its replies just after it.
"""

import hashlib
import json
import os
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from remora.base.tickets import Ticket
from remora.harnesses import base, calls, records
from remora.harnesses.base import Reading, State
from remora.harnesses.cursor import ITS_OWN, prompts, workspaces
from remora.harnesses.cursor.prompts import Query
from remora.harnesses.events import Kind
from remora.journal.messages import Message
from remora.text import authorship

REMEMBERED_TURNS = 64
MINUTE = 60_000
HOOK_LEAD_MILLISECONDS = 5000  # a prompt's hook runs before Cursor dates it
HIDDEN_REASONING = "[REDACTED]"
PLAN_APPROVED = "Implement the plan as specified, it is attached for your reference."


class Sent(NamedTuple):
    """The times between which a prompt was sent."""

    earliest: int
    latest: int


def read(path: Path | None, folder: str | None, state: State, ticket: Ticket | None) -> Iterator[Reading]:
    state = _with_news(state, ticket)
    if path is None:
        if ticket:  # the first prompt's hook runs before there is a file, and its time must be kept
            yield Reading(state, awaiting_reply=ticket.event == Kind.STOP)
        return
    project = workspaces.project_of(path)
    if "folder" not in state:
        state["folder"] = folder or (workspaces.folder_of(project) if project else None)
    with records.opened(path) as file:
        lines = records.Lines(file, state.get("bookmark"))
        reader = _Reader(lines, dict(state), path.stem, project.name if project else "")
        reader.written_at = os.fstat(file.fileno()).st_mtime_ns // 1_000_000
        is_complete = True
        for record in lines:
            if not (is_complete := reader.take(record or {}, ticket)):
                break
            if reader.reading.is_full and not reader.may_hold_copy:
                yield (reading := reader.finish())
                state = reading.state
        # Until the waiting hooks are counted, a fork's copy cannot be told from a chat that says the same.
        reading = Reading(state, awaiting_reply=True) if reader.awaits_hooks else reader.finish()
    if ticket and ticket.event == Kind.STOP and is_complete:
        reading.awaiting_reply = bool(reading.state.get("asked")) or not reading.state.get("ended")
    yield reading


def _with_news(state: State, ticket: Ticket | None) -> State:
    """What only the hooks know: the model, and in `asked` the times of the prompts that are not read yet."""
    state = dict(state)
    if ticket:
        state["model"] = ticket.payload.get("model_id") or ticket.payload.get("model") or state.get("model")
        if ticket.event == Kind.PROMPT and ticket.at > state.get("latest", 0):
            state["asked"] = sorted({*state.get("asked", []), ticket.at})[-REMEMBERED_TURNS:]
    return state


def _digest(*parts: object) -> str:
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=12).hexdigest()


class _Reader:
    """`state["turns"]` has the number, digest and times of the latest prompts, and outlives a change of the file."""

    def __init__(self, lines: records.Lines, state: State, session: str, project: str) -> None:
        self.lines, self.state, self.session, self.project = lines, state, session, project
        if not lines.resumed:
            self.state |= {"number": 0, "turn": "", "step": 0, "time": 0, "plan": None, "unknown": {}}
        self.reading = Reading({})
        self.written_at = 0
        self.hook_taken = 0  # the time of the latest hook that has dated a prompt
        self.awaits_hooks = False
        # The ids of each turn in this reading that is no copy. The first may go on from the reading before.
        self.own_turns: list[list[str]] = [[]] if self.state.get("is_own") else []
        self.read_to = lines.end

    @property
    def may_hold_copy(self) -> bool:
        """Whether a hook was counted for a turn that may yet prove to be a fork's copy."""
        return bool(self.own_turns) and not self.state.get("is_past_copy")

    def finish(self) -> Reading:
        reading, self.reading = self.reading, Reading({})
        reading.has_ids_of_words = True
        reading.not_copies = set(chain.from_iterable(self.own_turns))
        self.own_turns = [[]] if self.state.get("is_own") else []
        if reading.not_copies:
            self.state["is_past_copy"] = True  # a fork's copy comes before its first turn of its own
        self.lines.end = self.read_to
        reading.state, reading.folder = {**self.state, "bookmark": self.lines.bookmark()}, self.state["folder"]
        return reading

    def take(self, record: dict[str, Any], ticket: Ticket | None) -> bool:
        """False if the record is left for a later event."""
        if record.get("type") == "turn_ended":
            self.state["ended"] = True
            return True  # the bookmark stays before it, in case the next turn is written over it
        try:
            role = record.get("role") or record["type"]
            if role == "assistant":
                self._assistant(record["message"]["content"])
            elif role != "user":
                base.count_unknown(self.state, role)
            elif query := prompts.query_in(text := base.text_of(record["message"]["content"])):
                if not self._user(query, ticket):
                    return False
            elif text.strip() and not text.lstrip().startswith("<"):
                base.count_unknown(self.state, "untagged prompt")
        except records.MALFORMED:
            base.count_unknown(self.state, base.DAMAGED)
        self.read_to = self.lines.end
        return True

    def _user(self, query: Query, ticket: Ticket | None) -> bool:
        state, number = self.state, self.state["number"]
        if number == 0:
            # With no date, two chats that open alike could not be told from a chat and its copy.
            state["chat"] = _digest(self.project, query, None if query.minute else self.session)
        turn = _digest(state["chat"], number, query)
        state["is_own"] = False
        if (sent := self._known(number, turn)) is None:
            if (sent := self._sent(query, ticket)) is None:
                return False
            sent = self._remember(number, turn, sent)
        state |= {"number": number + 1, "turn": turn, "step": 0, "ended": False}
        state["earliest"], state["time"] = sent
        title, is_plan, _ = query.text.partition(PLAN_APPROVED)
        if is_plan:
            self._say("user", self._plan() or title, metadata={authorship.DIALOG: authorship.PLAN})
        elif not query.text.startswith(ITS_OWN):
            self._say("user", query.text)
        return True

    def _known(self, number: int, turn: str) -> Sent | None:
        """Of a turn that was read before. Zeros if that was too long ago to remember."""
        turns = self.state.get("turns", [])
        if turns and number < turns[0][0]:
            return Sent(0, 0)
        return next((Sent(*times) for _, known, *times in turns if known == turn), None)

    def _sent(self, query: Query, ticket: Ticket | None) -> Sent | None:
        """Of a new prompt. None if the event that tells may still be waiting its turn."""
        earliest = query.minute or 0
        latest = query.minute + MINUTE - 1 if query.minute else self.written_at
        asked = [at for at in self.state.get("asked", []) if at >= earliest - HOOK_LEAD_MILLISECONDS]
        may_be_fork = not self.state.get("is_past_copy")
        if asked and asked[0] <= latest + HOOK_LEAD_MILLISECONDS:
            self.state["asked"], self.hook_taken = asked[1:], asked[0]
            if asked[0] <= self.written_at:
                self._claim()
            else:  # a copied prompt was there before the hook ran, whose own prompt is still to come
                self.awaits_hooks = may_be_fork and (ticket is None or ticket.at <= asked[0])
            return Sent(asked[0], asked[0])
        self.state["asked"] = asked
        latest = min(latest, self.written_at)
        is_early = ticket is not None and ticket.at < latest
        if may_be_fork and self.hook_taken and self.hook_taken >= earliest - HOOK_LEAD_MILLISECONDS:
            # With fewer hooks than prompts, the first prompts may be a fork's copy, and the hooks those of the last.
            self.awaits_hooks |= is_early
            for id_ in chain.from_iterable(self.own_turns):
                self.reading.earliest[id_] = min(self.reading.earliest[id_], earliest)
            if self.own_turns:
                self.own_turns.pop(0)
                self._claim()
        return None if is_early else Sent(earliest, latest)

    def _claim(self) -> None:
        self.state["is_own"] = True
        self.own_turns.append([])

    def _remember(self, number: int, turn: str, sent: Sent) -> Sent:
        """It comes after all that was read. If another turn had its place, the person went back to that message."""
        turns, after_all = self.state.get("turns", []), self.state.get("latest", 0) + 1
        if replaced := [at for place, *_, at in turns if place >= number]:
            self.reading.rewound.append((replaced[0], after_all))
        sent = sent._replace(latest=max(sent.latest, after_all))
        kept = [each for each in turns if each[0] < number]
        self.state["turns"] = [*kept, [number, turn, *sent]][-REMEMBERED_TURNS:]
        return sent

    def _assistant(self, content: str | list[dict[str, Any]]) -> None:
        uses = [] if isinstance(content, str) else [block for block in content if block["type"] == "tool_use"]
        self.state["ended"] = not uses
        text = base.text_of(content).strip().removesuffix(HIDDEN_REASONING)
        self._say("assistant", text, model=self.state.get("model"))
        for use in uses:
            if use["name"] == "CreatePlan":
                self.state["plan"] = [self.lines.start, self.lines.end]
            if id_ := self._next_id(use):
                arguments = calls.arguments_of(use.get("input"))
                self.reading.actions.append(calls.action(id_, use["name"], arguments, self.state["time"]))

    def _plan(self) -> str | None:
        """The latest that the agent proposed."""
        record = self.lines.reread(*self.state["plan"]) if self.state["plan"] else {}
        blocks = record["message"]["content"] if record else []
        return next(
            (base.string(each["input"].get("plan")) for each in blocks if each.get("name") == "CreatePlan"), None
        )

    def _say(self, role: str, text: str, **fields: Any) -> None:
        if (text := text.strip()) and (id_ := self._next_id(text)):
            message = Message(id_, role, text, self.state["time"], subfolder=self.state["folder"], **fields)
            self.reading.messages.append(message)

    def _next_id(self, content: object) -> str | None:
        """Moves the time on too. None in a turn that is too old to need reading again, and before the first."""
        state = self.state
        if not state["time"]:
            return None
        state["time"] += bool(state["step"])
        state["step"] += 1
        state["latest"] = max(state.get("latest", 0), state["time"])
        id_ = f"cursor:{_digest(state['turn'], state['step'], content)}"
        self.reading.earliest[id_] = state["earliest"]
        if state.get("is_own"):
            self.own_turns[-1].append(id_)
        return id_
