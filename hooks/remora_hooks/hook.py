"""The life of one hook process: read stdin, answer by the deadline, exit 0."""

import _thread
import sys
import time

from remora_hooks.system import HOME_VARIABLE, is_absolute, os, slashed, variable

TYPE_CHECKING = False  # `typing` is slow to import
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# The command that installers register, followed by the arguments: PACKAGES HOME EVENT.
# `-c` rather than a script, because Python exits 2 on a missing script, and exit 2 discards the
# user's prompt. Installed commands keep this form for good.
BOOT = "import sys;sys.path.append(sys.argv[1]);import remora_hooks.{harness} as h;h.main()"

DEADLINE_SECONDS = 1.5  # on a crowded machine, starting and ending the process can add 0.4
TIDYING_SECONDS = 0.1  # the last part of that
ACCEPT_SECONDS = 0.4
ANSWER_SECONDS = 1.35  # above the most that `backend.search_seconds` may be
MAX_INPUT_BYTES = 32 << 20
MAX_PATH_BYTES = 4000
MAX_NAME_BYTES = 255
UNANSWERED_EVENTS = ("stop", "session-end")
# These come many times in a turn. They only ask a worker that is there, and leave nothing on disk.
TOOL_EVENTS = ("pre-tool-use", "post-tool-use", "post-tool-use-failure", "subagent-start")
# Only the guard has a use for these.
READING_TOOLS = ("Read", "Glob", "Grep", "read_file", "glob", "grep_search", "list_directory")


def run(
    harness: str,
    *,
    fields: tuple[str, ...],
    variables: tuple[str, ...],
    folder: str,
    guard: "Callable[[dict[str, object]], object]",
    reply: str = "",
    keeps_reply: bool = False,
    ignores: "Callable[[dict[str, object]], bool] | None" = None,
) -> None:
    """Handle the event named on the command line. Never returns.

    `fields` of the input and environment `variables` go into the ticket, so they must name only
    ids, paths and times. `folder` and `reply` are the fields with the working folder and a Stop's
    last reply. With `keeps_reply` that text is needed, since the harness's transcript may lack it.
    `guard` turns the input of a tool call that mentions an address into a denial, or None.
    `ignores` tells an input for which we do nothing, such as that of another harness that runs this one's hooks.
    """
    try:
        home = variable("REMORA_HOME")
        if not is_absolute(home):
            home = sys.argv[2]
        event = sys.argv[3]
        _thread.start_new_thread(_leave_at, (time.monotonic() + DEADLINE_SECONDS, home, harness, event))
        try:
            raw = _read_input()
            is_off = variable("REMORA_OFF") not in ("", "0")
            if (is_off or home != sys.argv[2]) and event not in TOOL_EVENTS and not variable("REMORA_PROBE"):
                from remora_hooks import spool

                spool.mark_aside(sys.argv[2], harness)
            if is_off:
                return
            from remora_hooks import wire

            try:
                payload = wire.read_object(raw)
            except ValueError as error:
                raise ValueError(f"its input was refused, as {error}") from None
            if ignores and ignores(payload):
                return
            if event == "pre-tool-use" and b"viking:" in raw and (denial := guard(payload)):
                _print(wire.write(denial).encode())
            elif event not in TOOL_EVENTS:
                ticket = _ticket(harness, event, payload, fields, variables, folder)
                _relay(home, ticket, raw, payload, reply, keeps_reply)
            elif payload.get("tool_name") not in READING_TOOLS and not _is_being_set_up():
                _print(_ask(home, _ticket(harness, event, payload, fields, variables, folder), raw) or b"")
        except Exception as error:
            _report(home, harness, f"the {event} hook failed: {error}")
    finally:
        os._exit(0)


def _ticket(
    harness: str,
    event: str,
    payload: dict[str, object],
    fields: tuple[str, ...],
    variables: tuple[str, ...],
    folder: str,
) -> "dict[str, Any]":
    if isinstance(several := payload.get(folder), list) and several:
        payload[folder] = several[0]
    if not _is_usable(folder, payload.get(folder)):
        payload[folder] = os.getcwd()
    ticket = {
        "harness": harness,
        "event": event,
        "at": time.time_ns() // 1_000_000,
        "payload": {name: payload[name] for name in fields if _is_usable(name, payload.get(name))},
        "env": {name: value for name in (HOME_VARIABLE, *variables) if (value := variable(name))},
    }
    return ticket | {"probe": True} if variable("REMORA_PROBE") else ticket


def _relay(
    home: str, ticket: "dict[str, Any]", raw: bytes, payload: dict[str, object], reply: str, keeps_reply: bool
) -> None:
    from remora_hooks import relay, spool, wire

    if isinstance(text := payload.get(reply), str):
        ticket["reply_length"] = len(text.strip())
    if "probe" not in ticket:
        try:
            if failure := spool.write_ticket(home, wire.write(ticket).encode(), ticket["at"]):
                ticket["in_spare"] = True
        except OSError as error:
            failure = error
        if failure:
            ticket["unsaved"] = failure.strerror or "unknown cause"
    if _is_being_set_up():
        return
    if (answer := _ask(home, ticket, raw)) is not None:
        _print(answer)
        return
    try:
        if ticket["event"] not in UNANSWERED_EVENTS or keeps_reply or "unsaved" in ticket:
            _print(_handle_here(home, ticket, payload))
    finally:
        relay.start_worker(home)


def _ask(home: str, ticket: "dict[str, Any]", raw: bytes) -> bytes | None:
    """The worker's answer, or None if none gives one."""
    from remora_hooks import relay, wire

    header = wire.write({"operation": "event", "build": relay.build_stamp(), "ticket": ticket}).encode()
    wait = 0 if ticket["event"] in UNANSWERED_EVENTS else ANSWER_SECONDS
    try:
        return relay.ask(home, header + b"\n" + raw, ACCEPT_SECONDS, wait)
    except relay.Unanswered:
        _report(home, ticket["harness"], f"the worker did not answer the {ticket['event']} hook in time")
        return None


def _is_being_set_up() -> bool:
    """A plugin runs the hooks from its own files until remora is installed. They can only leave tickets."""
    return bool(variable("REMORA_TICKET_ONLY"))


def _handle_here(home: str, ticket: dict[str, object], payload: dict[str, object]) -> bytes:
    import site

    site.main()
    from remora.events import handle_without_worker

    return handle_without_worker(home, ticket, payload)


def _is_usable(name: str, value: object) -> bool:
    """Whether a value can be an id or a path. One that cannot would leave its ticket stuck."""
    if not isinstance(value, str) or not value or "\0" in value:
        return False
    value = slashed(value)
    raw = value.encode("utf-8", "replace")
    if name.endswith(("_id", "Id")) and "/" in value:
        return False
    short = len(raw) <= MAX_PATH_BYTES and max(map(len, raw.split(b"/"))) <= MAX_NAME_BYTES
    return short and raw.decode() == value


def _read_input() -> bytes:
    chunks, size = [], 0
    # Input past the limit is still drained, so that the harness's write does not fail.
    while chunk := os.read(0, 1 << 16):
        size += len(chunk)
        if size <= MAX_INPUT_BYTES:
            chunks.append(chunk)
    if size > MAX_INPUT_BYTES:
        raise ValueError(f"its input is over the limit of {MAX_INPUT_BYTES >> 20} MiB")
    return b"".join(chunks)


def _print(output: bytes) -> None:
    while output:
        output = output[os.write(1, output) :]


def _report(home: str, harness: str, cause: str) -> None:
    from remora_hooks import spool

    spool.write_problem(home, f"{harness}.hook", cause)


def _leave_at(deadline: float, home: str, harness: str, event: str) -> None:
    try:
        time.sleep(max(deadline - TIDYING_SECONDS - time.monotonic(), 0))
        # On a busy machine that can take half a second, so it is not waited for.
        _thread.start_new_thread(_prepare_to_leave, (home, harness, event))
        time.sleep(TIDYING_SECONDS)
    finally:
        os._exit(0)


def _prepare_to_leave(home: str, harness: str, event: str) -> None:
    # It will be cut off before it can start a worker.
    if "remora_hooks.relay" in sys.modules and event not in TOOL_EVENTS and not _is_being_set_up():
        from remora_hooks import relay

        relay.start_worker(home)
    _report(home, harness, f"the {event} hook was too slow, and is cut off after {DEADLINE_SECONDS} s")
