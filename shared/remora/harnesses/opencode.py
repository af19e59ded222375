"""OpenCode 1.x and 2.x: what our plugin sends, and the session database that both versions share."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from remora.errors import RemoraError
from remora.harnesses import base, records
from remora.harnesses.base import Reading, State, Whereabouts
from remora.journal.messages import Message
from remora.tickets import Ticket

TITLE = "OpenCode"
SHORT_NAME = "oc"
SIGNALS_END = True
STARTS_WITH_PROMPT = True
LAST_RESORT_TEXT: Mapping[str, str] = {}

# OpenCode sets no limit; this one only keeps a large budget from flooding a prompt.
CONTEXT_CHARACTERS = 32_000
NOT_CONVERSATION = {"synthetic", "compaction", "idle", "system", "shell", "skill"}


class Tables(NamedTuple):
    session: str
    message: str


V1, V2 = Tables("session", "message"), Tables("session_v2", "session_message")


@dataclass
class Row:
    id: str
    created_at: int
    role: str
    data: dict[str, Any]
    parts: list[dict[str, Any]]


def whereabouts(ticket: Ticket) -> Whereabouts | None:
    payload, env = ticket.payload, ticket.env
    if not payload.get("session_id"):
        return None
    data = Path(env.get("XDG_DATA_HOME") or Path(env.get("HOME") or Path.home(), ".local/share"), "opencode")
    name = env.get("OPENCODE_DB", "opencode.db")
    source = {"database": "" if name == ":memory:" else str(data / name), "session": payload["session_id"]}
    return Whereabouts(payload["session_id"], payload.get("cwd", ""), {**source, "driver": payload.get("driver", "")})


def prompt(whereabouts: Whereabouts, payload: Mapping[str, Any]) -> str | None:
    try:
        with base.their_database(Path(whereabouts.source["database"]), wait_seconds=0.05) as db:
            parents = [_session(db, tables, whereabouts.session) for tables in (V1, V2)]
            if any(session and session[0] for session in parents):
                return None  # a subagent's task
    except sqlite3.Error:
        pass
    return base.string(payload.get("prompt"))


def fits(context: str) -> bool:
    return len(context) <= CONTEXT_CHARACTERS


def output(event: str, context: str, notice: str) -> bytes:
    answer = {key: value for key, value in (("context", context), ("notice", notice)) if value}
    return json.dumps(answer).encode() if answer else b""


def read(source: Mapping[str, str], state: State, ticket: Ticket | None) -> Iterator[Reading]:
    path = Path(source["database"])
    if not path.is_file():
        return
    try:
        with base.their_database(path) as db:
            reading = _read_session(db, source["session"], state)
    except sqlite3.Error as error:
        raise RemoraError(f"OpenCode's database {path} cannot be read: {error}") from None
    if reading:
        reading.scripted = source.get("driver") == "script"
        reading.awaiting_reply &= ticket is not None and ticket.event == "stop"
        yield reading


def _read_session(db: sqlite3.Connection, session_id: str, state: State) -> Reading | None:
    """Reads from the last prompt on. A revert deletes a suffix, so the row before that vouches for the rest."""
    found = {tables: session for tables in (V1, V2) if (session := _session(db, tables, session_id))}
    if not found:
        return None
    # 2.x copies 1.x history, imperfectly; its tables count only once it has added to the session.
    tables = max(found, key=lambda tables: _latest(db, tables, session_id))
    parent, folder, title, revert, began = found[tables]
    if parent:
        return None
    same_tables = state.get("tables", tables.message) == tables.message
    anchored = same_tables and _time_of(db, tables, state.get("anchor")) is not None
    reverted_id = (records.parse(revert or "") or {}).get("messageID")
    reverted_at = _time_of(db, tables, reverted_id)
    since = state["since"] if anchored and (reverted_at is None or reverted_at >= state["since"]) else 0
    # A fork's copies keep their old times.
    since = max(since, began)

    reading = Reading({"tables": tables.message, "since": since}, title=title, folder=folder)
    reading.complete_since = since if same_tables else None
    rows = _rows(db, tables, session_id, since)
    live = next((rows[:index] for index, row in enumerate(rows) if row.id == reverted_id), rows)
    if reverted_at is None or reverted_at >= began:
        _collect(live, reading)
    anchor = db.execute(
        f"SELECT id FROM {tables.message} WHERE session_id = ? AND time_created < ? ORDER BY time_created DESC LIMIT 1",
        (session_id, reading.state["since"]),
    ).fetchone()
    reading.state["anchor"] = anchor[0] if anchor else None
    return reading


def _collect(rows: list[Row], reading: Reading) -> None:
    last_prompt, overflowed = "", False
    open_since: int | None = None
    prompt_times = [reading.state["since"]]
    for row in rows:
        try:
            text = base.text_of(row.parts)
            if row.role == "user":
                replayed = overflowed and bool(last_prompt) and text.startswith(last_prompt)
                overflowed = any(part.get("overflow") for part in row.parts)
                if text and not replayed:
                    last_prompt = text
                    prompt_times.append(row.created_at)
                    # A prompt's row is written before its parts.
                    reading.messages.append(Message(f"opencode:{row.id}", "user", text, row.created_at, may_grow=True))
            elif row.role == "assistant":
                # An open reply with a later one after it was left by a crash.
                open_since = None if row.data["time"].get("completed") else row.created_at
                if open_since is None and row.data.get("summary") is not True:
                    _collect_reply(row, text, reading)
            elif row.role not in NOT_CONVERSATION and "switch" not in row.role:
                base.count_unknown(reading.state, row.role)
        except records.MALFORMED:
            base.count_unknown(reading.state, "damaged")
    reading.awaiting_reply = open_since is not None
    reading.state["since"] = max(at for at in prompt_times if open_since is None or at <= open_since)


def _collect_reply(row: Row, text: str, reading: Reading) -> None:
    model = base.string(row.data.get("modelID") or (row.data.get("model") or {}).get("id"))
    reading.messages.append(Message(f"opencode:{row.id}", "assistant", text, row.created_at, model=model))
    for number, part in enumerate(row.parts):
        if part.get("type") == "tool":
            call, tool = part["state"], part.get("tool") or part.get("name")
            failed = call.get("status") == "error"
            reading.actions.append(
                base.action(f"opencode:{row.id}:{number}", tool, call.get("input"), row.created_at, failed)
            )


def _rows(db: sqlite3.Connection, tables: Tables, session_id: str, since: int) -> list[Row]:
    rows = []
    kind, order = ("NULL", "time_created, id") if tables is V1 else ("type", "+seq")
    for id_, created_at, role, raw in db.execute(
        f"SELECT id, time_created, {kind}, data FROM {tables.message}"
        f" WHERE session_id = ? AND time_created >= ? ORDER BY {order}",
        (session_id, since),
    ):
        data = records.parse(raw) or {}
        if tables is V1:
            stored = db.execute("SELECT data FROM part WHERE message_id = ? ORDER BY id", (id_,))
            role, parts = data.get("role", "damaged"), [records.parse(part) or {} for (part,) in stored]
        else:
            parts = data.get("content") or [{"type": "text", "text": data.get("text")}]
        rows.append(Row(id_, created_at, str(role), data, _without_output(parts)))
    return rows


def _without_output(parts: object) -> list[dict[str, Any]]:
    """Tool output is most of a session's bytes, and a whole session can be in memory here."""
    kept = [part for part in parts if isinstance(part, dict)] if isinstance(parts, list) else []
    for part in kept:
        if isinstance(call := part.get("state"), dict):
            part["state"] = {"status": call.get("status"), "input": call.get("input")}
    return [part for part in kept if part.get("type") != "file"]


def _session(db: sqlite3.Connection, tables: Tables, session_id: str) -> Any:
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (tables.session,)).fetchone():
        return None
    query = f"SELECT parent_id, directory, title, revert, time_created FROM {tables.session} WHERE id = ?"
    return db.execute(query, (session_id,)).fetchone()


def _latest(db: sqlite3.Connection, tables: Tables, session_id: str) -> int:
    query = f"SELECT max(time_created) FROM {tables.message} WHERE session_id = ?"
    return db.execute(query, (session_id,)).fetchone()[0] or 0


def _time_of(db: sqlite3.Connection, tables: Tables, message_id: object) -> int | None:
    query = f"SELECT time_created FROM {tables.message} WHERE id = ?"
    row = db.execute(query, (base.string(message_id),)).fetchone()
    return row[0] if row else None
