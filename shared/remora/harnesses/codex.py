"""Codex: its hook format, and its rollout file in the paginated and the legacy format."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from remora.harnesses import base, records
from remora.harnesses.base import MemoryFile, Past, Reading, State, Whereabouts
from remora.journal.messages import Message
from remora.repository import normalise_remote
from remora.tickets import Ticket

TITLE = "Codex"
SHORT_NAME = "cx"
SIGNALS_END = True
STARTS_WITH_PROMPT = False
ASKS_FOR_FACTS = False
LAST_RESORT_TEXT: Mapping[str, str] = {}

CONTEXT_BYTES = 10_000
UUID_CHARACTERS = 36
BOOKKEEPING = ("world_state", "token_usage_record")
# Most of a rollout's bytes. This is only a short cut: lines spelled otherwise are parsed and passed over.
NOT_CONVERSATION = (
    rb'\{"timestamp":"[^"]*+",(?:"ordinal":\d++,)?"type":"(?:world_state"|token_usage_record"'
    rb'|response_item","payload":\{"type":"(?!function_call")'
    rb'|event_msg","payload":\{"type":"(?:token_count|task_complete|thread_settings_applied)")'
)
ROLES = {"UserMessage": "user", "AgentMessage": "assistant", "user_message": "user", "agent_message": "assistant"}

output = base.context_output


def whereabouts(ticket: Ticket) -> Whereabouts | None:
    payload = ticket.payload
    # A subagent's events have its parent's session id and its own transcript.
    if not payload.get("session_id") or payload.get("agent_id"):
        return None
    return Whereabouts(payload["session_id"], payload.get("cwd", ""), {"path": payload.get("transcript_path", "")})


def prompt(whereabouts: Whereabouts, payload: Mapping[str, Any]) -> str | None:
    return base.string(payload.get("prompt"))


def fits(context: str) -> bool:
    return len(context.encode("utf-8", "replace")) <= CONTEXT_BYTES


def read(source: Mapping[str, str], state: State, ticket: Ticket | None) -> Iterator[Reading]:
    # Codex can compress a rollout that has rested for a week. It unpacks it again to resume the session.
    if not (path := next(filter(os.path.isfile, (source["path"], source["path"] + records.PACKED)), None)):
        return
    with records.opened(path) as file:
        plain = not path.endswith(records.PACKED)
        lines = records.Lines(file, state.get("bookmark") if plain else None, re.compile(NOT_CONVERSATION))
        reader = _Reader(lines.bookmark if plain else lambda: None, dict(state) if lines.resumed else {})
        for record in lines:
            try:
                reader.take(record or {})
            except records.MALFORMED:
                base.count_unknown(reader.state, base.DAMAGED)
            if reader.state.get("subagent"):
                return
            if reader.reading.is_full:
                yield reader.finish()
        reading = reader.finish()
    if ticket and ticket.event == "stop" and ticket.reply_length:
        reading.awaiting_reply = reading.state.get("reply_length") != ticket.reply_length
    yield reading


def history(env: Mapping[str, str]) -> Iterator[Past]:
    for folder in ("sessions", "archived_sessions"):
        for path in (folder_of(env) / folder).rglob("rollout-*.jsonl*"):
            plain = Path(str(path).removesuffix(records.PACKED))
            if plain.suffix == ".jsonl" and (path == plain or not plain.exists()):
                # After a revert a session goes on in another file, whose name ends in `_` and an id of its own.
                session = plain.stem.partition("_")[0][-UUID_CHARACTERS:]
                yield records.past(session, {"path": str(plain)}, path)


def source_at(path: Path, session: str) -> dict[str, str] | None:
    return {"path": str(path)} if records.first(path, "payload").get("type") == "session_meta" else None


def memory_files(env: Mapping[str, str]) -> Iterator[MemoryFile]:
    """Its consolidated files. The rest of the folder is the raw material for these, our own file included."""
    paths = sorted((folder_of(env) / "memories").glob("*.md"))
    return (MemoryFile(path, None) for path in paths if path.name != "raw_memories.md")


def shared_file(env: Mapping[str, str]) -> Path | None:
    """Codex reads each extension's instructions when it consolidates its memory."""
    folder = folder_of(env)
    return folder / "memories/extensions/remora/instructions.md" if folder.is_dir() else None


def folder_of(env: Mapping[str, str]) -> Path:
    return Path(env.get("CODEX_HOME") or base.user_folder(env) / ".codex")


class _Reader:
    """Every message is written twice. The events are what the user saw, so only they are read."""

    def __init__(self, bookmark: Callable[[], list[int] | None], state: State) -> None:
        self.bookmark, self.state = bookmark, state
        self.reading = Reading({})

    def finish(self) -> Reading:
        reading, self.reading, state = self.reading, Reading({}), self.state
        reading.state = {**state, "bookmark": self.bookmark()}
        reading.folder, reading.remote = state.get("folder"), state.get("remote")
        reading.branch, reading.scripted = state.get("branch"), state.get("scripted", False)
        return reading

    def take(self, record: dict[str, Any]) -> None:
        kind, state = record["type"], self.state
        if kind == "event_msg":
            self._event(record, record["payload"])
        elif kind == "response_item":
            self._call(record, record["payload"])
        elif kind == "turn_context":
            context = record["payload"]
            state["model"], state["cwd"] = base.string(context.get("model")), base.string(context.get("cwd"))
        elif kind == "session_meta":
            if "id" not in state:  # a legacy fork repeats its origin's
                self._begin(record["payload"])
        elif kind == "compacted":
            self._say(record, "summary", base.text_of(record["payload"].get("message")), self.reading.summaries)
        elif kind not in BOOKKEEPING:
            base.count_unknown(state, kind)

    def _begin(self, meta: dict[str, Any]) -> None:
        git, source = meta.get("git") or {}, meta.get("source")
        remote = base.string(git.get("repository_url"))
        self.state |= {
            "id": meta["id"],
            "folder": base.string(meta.get("cwd")),
            "remote": remote and normalise_remote(remote),
            "branch": base.string(git.get("branch")),
            "scripted": source == "exec",
            "subagent": meta.get("thread_source") == "subagent" or (isinstance(source, dict) and "subagent" in source),
        }

    def _event(self, record: dict[str, Any], event: dict[str, Any]) -> None:
        kind = event["type"]
        if kind == "task_started":
            self.state["turn"], self.state["reply_length"] = base.string(event.get("turn_id")), None
        elif kind in ROLES:
            self._say(record, ROLES[kind], base.text_of(event["message"]), self.reading.messages)
        elif kind == "thread_name_updated":
            self.reading.title = base.string(event.get("thread_name"))
        elif kind == "exec_command_end" and event.get("exit_code"):
            self.reading.failed_actions.append(f"codex:{event['call_id']}")
        elif kind == "web_search_end":
            self._act(record, event["call_id"], "web_search", {"pattern": event.get("query")})
        elif kind == "item_completed" and (item := event["item"])["type"] in ROLES:
            text = "\n".join(part["text"] for part in item["content"] if part["type"] in ("text", "Text"))
            self._say(record, ROLES[item["type"]], text, self.reading.messages)
        elif kind == "item_completed":
            self._finished_call(record, event["item"])

    def _say(self, record: dict[str, Any], role: str, text: str, into: list[Message]) -> None:
        """`codex migrate-rollouts` rewrites a legacy file, which has no message ids. Only the turn's id lasts."""
        if not text.strip():
            return
        state = self.state
        turn = state.get("turn") or ""
        if len(turn) < UUID_CHARACTERS:  # early releases numbered their turns, from 0 at each resume
            turn = state["id"]
        counts = state["counts"] if state.get("counted_turn") == turn else {}
        state["counted_turn"], state["counts"] = turn, {**counts, role: counts.get(role, 0) + 1}
        message_id = f"codex:{turn}:{role}:{counts.get(role, 0)}"
        message = Message(message_id, "user" if role == "user" else "assistant", text, self._time(record))
        message.subfolder = state.get("cwd")
        if role == "assistant":
            message.model, state["reply_length"] = state.get("model"), len(text.strip())
        into.append(message)

    def _call(self, record: dict[str, Any], item: dict[str, Any]) -> None:
        if item["type"] == "function_call":
            tool = "__".join(filter(None, [item.get("namespace"), item["name"]]))
            self._act(record, item["call_id"], tool, records.parse(item["arguments"]) or {})

    def _finished_call(self, record: dict[str, Any], item: dict[str, Any]) -> None:
        """Web searches, and calls made from inside a script, show only here. The others keep their id."""
        if item["type"] == "CommandExecution":
            self._act(record, item["id"], "exec_command", {"command": item["command"]})
        elif item["type"] == "McpToolCall":
            self._act(record, item["id"], f"mcp__{item['server']}__{item['tool']}", item.get("arguments") or {})
        elif item["type"] == "WebSearch":
            self._act(record, item["id"], "web_search", {"pattern": item.get("query")})
        elif item["type"] == "FileChange":
            for number, path in enumerate(item["changes"]):
                self._act(record, f"{item['id']}:{number}" if number else item["id"], "apply_patch", {"path": path})
        if item.get("status") in ("failed", "declined"):
            self.reading.failed_actions.append(f"codex:{item['id']}")

    def _act(self, record: dict[str, Any], call_id: str, tool: str, arguments: dict[str, Any]) -> None:
        if isinstance(words := arguments.get("command"), list):
            arguments = {"command": words[-1] if words[1:2] in (["-lc"], ["-c"]) else " ".join(words)}
        self.reading.actions.append(base.action(f"codex:{call_id}", tool, arguments, self._time(record)))

    def _time(self, record: dict[str, Any]) -> int:
        last: int = self.state.get("time", 0)
        self.state["time"] = at = max(last, base.moment(record.get("timestamp"), last))
        return at
