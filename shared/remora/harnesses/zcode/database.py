"""ZCode's session database: the durable record, whose schema is internal and may change."""

import sqlite3
from collections import Counter
from pathlib import Path
from typing import Any

from remora.harnesses import base, records
from remora.harnesses.base import Reading
from remora.harnesses.zcode.turns import Turns, message_id
from remora.journal.messages import Message


def read(path: Path, session_id: str, turns: Turns, reading: Reading) -> list[str]:
    """Add the turns from the last one read on, and return their ids; none if it cannot be read."""
    if not path.is_file():
        return []
    found = Reading({})
    try:
        with base.their_database(path) as db:
            session = db.execute("SELECT directory FROM session WHERE id = ?", (session_id,)).fetchone()
            starts = _collect(db, session_id, reading.state.get("sequence", 0), found)
    except (sqlite3.Error, *records.MALFORMED):
        base.count_unknown(reading.state, "unreadable database")
        return []
    reading.folder = base.string(session[0]) if session else None
    reading.messages += found.messages
    reading.actions += found.actions
    if starts:
        reading.state["sequence"] = max(starts.values())
    for turn_id in starts:
        turns.get(turn_id)["known"] = True
    for message in found.messages:
        turns.saw(message.created_at)
        turn_id = message.id.split(":")[1]
        if message.role == "assistant" and turns.knows(turn_id) and not turns.has_reply(turn_id, len(message.content)):
            turns.get(turn_id)["lengths"].append(len(message.content))
    return list(starts)


def _collect(db: sqlite3.Connection, session_id: str, sequence: int, found: Reading) -> dict[str, int]:
    """Returns where each turn starts, since ordinals can only be counted from there."""
    starts: dict[str, int] = {}
    counts: Counter[tuple[str, str]] = Counter()
    for row_id, position, created_at, raw in db.execute(
        "SELECT id, sequence, time_created, data FROM message WHERE session_id = ? AND sequence >= ? ORDER BY sequence",
        (session_id, sequence),
    ):
        data = records.parse(raw) or {}
        turn_id = (data.get("anchor") or {}).get("turnId")
        if not turn_id or not _is_said(data):
            continue
        starts.setdefault(turn_id, position)
        stored = db.execute("SELECT data FROM part WHERE message_id = ? ORDER BY sequence", (row_id,))
        parts = [records.parse(part) or {} for (part,) in stored]
        role = data["role"]
        # The rollout dates a reply by its end, and the two sources must sort together.
        at = int((data.get("time") or {}).get("completed") or created_at)
        if text := base.text_of(parts).strip():
            id_ = message_id(turn_id, role, counts[turn_id, role])
            counts[turn_id, role] += 1
            found.messages.append(Message(id_, role, text, at, model=base.string(data.get("modelId"))))
        for part in parts:
            if part.get("type") == "tool":
                call = part.get("state") or {}
                failed = call.get("status") == "error"
                found.actions.append(
                    base.action(f"zcode:{part['callID']}", part["tool"], call.get("input"), at, failed)
                )
    return starts


def _is_said(data: dict[str, Any]) -> bool:
    semantics = data.get("semantics") or {}
    if data.get("role") == "user":
        return (semantics.get("origin"), semantics.get("kind")) == ("real_user", "user_prompt")
    # A failed call's partial text is not in the rollout, and would shift the ordinals.
    succeeded = (data.get("time") or {}).get("completed") and not data.get("error")
    return data.get("role") == "assistant" and semantics.get("kind") == "assistant_response" and bool(succeeded)
