"""ZCode's rollout: one line per model call, in a file that ZCode evicts and overwrites."""

from pathlib import Path
from typing import Any

from remora.harnesses import base, records
from remora.harnesses.base import Reading
from remora.harnesses.zcode.turns import Turn, Turns, message_id
from remora.journal.messages import Message

NOT_TYPED = (
    "[Request interrupted by user",
    "Output token limit hit.",
    "This session is being continued from a previous conversation",
)
BROWSER_REQUEST = "## My request for ZCode:\n"
STEER_START = "The user sent a new message while you were working:\n"
STEER_END = "\n\nThis is how ZCode surfaces"


def typed_text(text: str) -> str | None:
    """What the user typed, out of a message with the `user` role."""
    wrapped = text.startswith("<system-reminder>") and text.rstrip().endswith("</system-reminder>")
    if wrapped or text.startswith((*NOT_TYPED, STEER_START)) or text.strip() == "Tool loaded.":
        return None
    if text.startswith("<in-app-browser-context"):
        text = text.partition(BROWSER_REQUEST)[2]
    return text if text.strip() else None


def read(path: Path, turns: Turns, reading: Reading) -> None:
    try:
        file = path.open("rb", buffering=1 << 16)
    except FileNotFoundError:
        return
    state = reading.state
    with file:
        offset = records.resume_at(file, state.get("bookmark"))
        if offset == 0:
            state["sent"], state["replied"] = 0, 0
        for _, offset, line in records.follow(file, offset):  # noqa: B007, B020
            try:
                _take(line or {}, turns, reading)
            except records.MALFORMED:
                base.count_unknown(state, "damaged")
                turns.gap = True
        state["bookmark"] = records.bookmark(file, offset)


def _take(line: dict[str, Any], turns: Turns, reading: Reading) -> None:
    if line["type"] != "model_io":
        base.count_unknown(reading.state, line["type"])
    elif line["querySource"] == "session_title":
        answer = records.parse((line.get("response") or {}).get("text") or "") or {}
        reading.title = base.string(answer.get("title")) or reading.title
    elif line["querySource"] == "main_turn":
        _take_call(line, turns, reading)


def _take_call(line: dict[str, Any], turns: Turns, reading: Reading) -> None:
    history = line["request"]["messages"]
    replies = [index for index, message in enumerate(history) if message["role"] == "assistant"]
    fresh = history[replies[-1] + 1 if replies else 0 :]
    after_gap = _follows_gap(line, replies, reading)

    turn_id, call = line["turnId"], f"{line['requestId']}:{line.get('attempt')}"
    turn = turns.get(turn_id)
    if call in turn["calls"]:
        return
    prompt = None if turn["calls"] else _prompt(fresh)
    turns.gap |= after_gap or not turn["whole"]
    if after_gap and prompt is None:
        # The turn's earlier lines are gone, so its ordinals are guesses.
        turn["whole"] = False
        turn["user"], turn["assistant"] = max(turn["user"], 1), max(turn["assistant"], turn["heard"])
    turn["calls"].append(call)
    turn["known"] = True

    started = turns.saw(base.moment(line.get("startedAt"), turns.time))
    steers = _steers(fresh)
    for text in filter(None, [prompt, *steers[turn["steered"] :]]):
        reading.messages.append(_message(turn_id, turn, "user", text, started))
    turn["steered"] = max(len(steers), turn["steered"]) if line.get("error") else 0
    reading.failed_actions += [f"zcode:{m['toolCallId']}" for m in fresh if m.get("isError")]
    if not line.get("error"):
        _take_response(line, turn, turns, reading)


def _take_response(line: dict[str, Any], turn: Turn, turns: Turns, reading: Reading) -> None:
    response = line.get("response") or {}
    completed = turns.saw(base.moment(line.get("completedAt"), turns.time))
    if text := base.text_of(response.get("text")).strip():
        reply = _message(line["turnId"], turn, "assistant", text, completed)
        reply.model = base.string((line.get("model") or {}).get("modelId"))
        reading.messages.append(reply)
        turn["lengths"].append(len(text))
    for call in response.get("toolCalls") or []:
        reading.actions.append(base.action(f"zcode:{call['id']}", call["name"], call.get("input"), completed))


def _follows_gap(line: dict[str, Any], replies: list[int], reading: Reading) -> bool:
    """Whether the history that this call sent has more new replies than the line before explains."""
    request, state = line["request"], reading.state
    start = request.get("messageOffset") or 0
    unexplained = sum(start + index >= state["sent"] for index in replies) > state["replied"]
    gap = unexplained or start > state["sent"] or "modelIOReset" in line
    state["sent"] = request.get("messageCount") or len(request["messages"])
    state["replied"] = 0 if line.get("error") else 1
    return bool(gap)


def _prompt(fresh: list[dict[str, Any]]) -> str | None:
    users = [message for message in fresh if message["role"] == "user"]
    return typed_text(base.text_of(users[-1]["content"])) if users else None


def _steers(fresh: list[dict[str, Any]]) -> list[str]:
    """Messages typed into a running turn. ZCode places them like reminders, even inside tool results."""
    steers = []
    for message in fresh:
        text = base.text_of(message.get("content"))
        if message["role"] == "user" and typed_text(text):
            continue
        before, *blocks = text.split(STEER_START)
        for block in blocks:
            steer, closed, _ = block.partition(STEER_END)
            # Without the wrapper, it is a tool's output that quotes the wording.
            if closed and (message["role"] != "tool" or before.rstrip().endswith("<system-reminder>")):
                steers.append(steer)
            before = block
    return steers


def _message(turn_id: str, turn: Turn, role: str, text: str, at: int) -> Message:
    if role == "user":
        ordinal, turn["user"] = turn["user"], turn["user"] + 1
    else:
        ordinal, turn["assistant"] = turn["assistant"], turn["assistant"] + 1
    return Message(message_id(turn_id, role, ordinal), role, text, at, provisional=not turn["whole"])
