"""Claude Code: its hook format, and its transcript of one JSON record a line."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any, BinaryIO

from remora.harnesses import base, records
from remora.harnesses.base import Reading, State, Whereabouts
from remora.journal.messages import Message
from remora.tickets import Ticket

TITLE = "Claude Code"
SHORT_NAME = "cc"
SIGNALS_END = True
STARTS_WITH_PROMPT = False
LAST_RESORT_TEXT: Mapping[str, str] = {}

CONTEXT_UNITS = 10_000
MESSAGES_PER_READING = 2000
BOOKKEEPING = {
    *("system", "summary", "progress", "mode", "permission-mode", "last-prompt", "queue-operation"),
    *("api-request", "api-request-route", "api-request-shape", "api-request-blob", "atis-latch"),
    *("file-history-snapshot", "tools-used", "cost-state", "call-started"),
}
NOT_TYPED = (
    *("<command-name>", "<command-message>", "<local-command-", "<bash-input>", "<bash-stdout>"),
    *("<task-notification>", "[Request interrupted by user"),
)
COMMAND_NAME = re.compile(r"<command-name>([^<]*)</command-name>")

output = base.context_output


def whereabouts(ticket: Ticket) -> Whereabouts | None:
    payload = ticket.payload
    if not payload.get("session_id") or payload.get("agent_id"):
        return None
    # `cwd` follows the agent's `cd`; the variable stays put.
    folder = ticket.env.get("CLAUDE_PROJECT_DIR") or payload.get("cwd", "")
    return Whereabouts(payload["session_id"], folder, {"path": payload.get("transcript_path", "")})


def prompt(whereabouts: Whereabouts, payload: Mapping[str, Any]) -> str | None:
    text = base.string(payload.get("prompt"))
    return None if text and text.startswith("<task-notification>") else text


def fits(context: str) -> bool:
    return base.utf16_length(context) <= CONTEXT_UNITS


def read(source: Mapping[str, str], state: State, ticket: Ticket | None) -> Iterator[Reading]:
    if not os.path.isfile(source["path"]):
        return
    with open(source["path"], "rb", buffering=1 << 16) as file:
        reader = _Reader(file, state)
        for start, end, record in records.follow(file, reader.resume_offset):
            reader.take(start, end, record)
            if len(reader.reading.messages) >= MESSAGES_PER_READING and reader.reply_id is None:
                yield reader.finish()
        reading = reader.finish()
    if ticket and ticket.event == "stop" and ticket.reply_length:
        reading.awaiting_reply = reader.last_block_length != ticket.reply_length
    yield reading


class _Reader:
    """An assistant message spans lines, so the bookmark stays at the start of the last one."""

    def __init__(self, file: BinaryIO, state: State) -> None:
        self.file = file
        self.resume_offset = records.resume_at(file, state.get("bookmark"))
        self.state = dict(state) if self.resume_offset else {}
        self.reading = Reading({})
        self.time = self.resume_time = self.state.get("time", 0)
        self.reply_id: str | None = None
        self.reply: Message | None = None
        self.last_block_length: int | None = None

    def take(self, start: int, end: int, record: dict[str, Any] | None) -> None:
        kind = record.get("type") if record else "damaged"
        try:
            known = record is not None and self._take(start, record)
        except records.MALFORMED:
            known, kind = False, "damaged"
        if not known and end > self.state.get("counted", 0):
            base.count_unknown(self.state, kind)
            self.state["counted"] = end
        if self.reply_id is None:
            self.resume_offset, self.resume_time = end, self.time

    def finish(self) -> Reading:
        reading, self.reading = self.reading, Reading({})
        bookmark = records.bookmark(self.file, self.resume_offset)
        reading.state = {**self.state, "bookmark": bookmark, "time": self.resume_time}
        reading.folder, reading.scripted = self.state.get("folder"), self.state.get("scripted", False)
        return reading

    def _take(self, start: int, record: dict[str, Any]) -> bool:
        kind = record["type"]
        if record.get("isSidechain"):
            return True
        if kind == "assistant":
            self._assistant(start, record)
        elif kind == "user":
            self._user(record)
        elif kind == "attachment":
            queued = record["attachment"]
            is_prompt = queued["type"] == "queued_command" and queued.get("commandMode") == "prompt"
            if is_prompt and _origin(queued) in ("human", None):
                self._prompt(record, base.text_of(queued["prompt"]))
        elif kind in ("ai-title", "custom-title"):
            self.reading.title = base.string(record.get("aiTitle") or record.get("customTitle"))
        else:
            return kind in BOOKKEEPING
        return True

    def _user(self, record: dict[str, Any]) -> None:
        content = record["message"]["content"]
        results = [block for block in _blocks(content) if block.get("type") == "tool_result"]
        self.reading.failed_actions += [f"claude:{r['tool_use_id']}" for r in results if r.get("is_error")]
        if results or record.get("isMeta") or record.get("isCompactSummary"):
            return
        if record.get("rowSource") == "harness" or _origin(record) not in ("human", None):
            return
        text, source = base.text_of(content), record.get("promptSource")
        if source == "system":
            return
        if source or not text.startswith(NOT_TYPED):
            self._prompt(record, text)
        elif _origin(record) == "human" and (command := COMMAND_NAME.search(text)):
            arguments = text.partition("<command-args>")[2].rpartition("</command-args>")[0]
            self._prompt(record, f"{command[1]} {arguments}")

    def _prompt(self, record: dict[str, Any], text: str) -> None:
        self.reply_id = self.reply = self.last_block_length = None
        self.state.setdefault("folder", base.string(record.get("cwd")))
        self.state.setdefault("scripted", str(record.get("entrypoint")).startswith("sdk"))
        self.reading.messages.append(self._message(record, "user", text))

    def _assistant(self, start: int, record: dict[str, Any]) -> None:
        message = record["message"]
        if message.get("model") == "<synthetic>":
            return
        reply_id = message.get("id") or record["uuid"]
        if reply_id != self.reply_id or record.get("apiBlockIndex") == 0:
            self.reply_id, self.reply = reply_id, None
            self.resume_offset, self.resume_time = start, self.time
        if (text := base.text_of(message["content"])).strip():
            self.last_block_length = len(text.strip())
            if self.reply:
                self.reply.content += f"\n{text}"
            else:
                # The id is the line's: proxies reuse `message.id`, and a fork keeps the uuid.
                self.reply = self._message(record, "assistant", text)
                self.reply.model, self.reply.may_grow = base.string(message.get("model")), True
                self.reading.messages.append(self.reply)
        for call in _blocks(message["content"]):
            if call.get("type") == "tool_use":
                at = self._time(record)
                self.reading.actions.append(base.action(f"claude:{call['id']}", call["name"], call["input"], at))

    def _message(self, record: dict[str, Any], role: str, text: str) -> Message:
        branch = base.string(record.get("gitBranch"))
        return Message(
            f"claude:{record['uuid']}",
            role,
            text,
            self._time(record),
            branch=None if branch == "HEAD" else branch,
            subfolder=base.string(record.get("cwd")),
        )

    def _time(self, record: dict[str, Any]) -> int:
        # A queued prompt carries the time it was typed; the file's order is the conversation's.
        self.time = max(self.time, base.moment(record.get("timestamp"), self.time))
        return int(self.time)


def _origin(record: dict[str, Any]) -> object:
    return (record.get("origin") or {}).get("kind")


def _blocks(content: object) -> list[dict[str, Any]]:
    return content if isinstance(content, list) else []
