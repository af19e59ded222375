"""What each hook costs, as multiples of `python -I -S -c pass`: python -m bench.hooks [MESSAGES] [--against FOLDER]"""

import argparse
import itertools
import json
import statistics
import sys
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from bench.checkouts import REPOSITORY, as_checkout, stage_of
from bench.common import Stage, Talk, cpu_ticks, ratios, report
from remora.base import clock
from remora.worker import client

RUNS = 100
RUNS_FOR_A_COLD_ONE = 5
SESSION_LENGTH = 50
WORKING_SESSIONS = 5  # the last ones have tool calls and reports, which is what a hand-off reads
TURNS_FOR_A_WORKING_ONE = 6  # in the other sessions
KNOWN_ERROR = "Exit code 1\nModuleNotFoundError: No module named 'yaml'"  # every session meets it and mends it
IDLE_SECONDS = 5
READ = {"session_id": "s", "tool_name": "Read", "tool_input": {"file_path": "/home/dev/shop/cart.py"}}
RULE = "From now on, always run the linter before you commit."
UNRELATED_WORDS = (  # noqa: SIM905
    "please make the sidebar button and its icon a little wider so that long labels fit on small screens in dark mode"
).split()
REMEMBER = "import sys, remora; remora.Memory().remember(sys.argv[1], type=sys.argv[2], scope='all-projects')"

Hook = Callable[[Stage], float]

talk = Talk()
sessions = (f"session-{number}" for number in itertools.count())
# No two records share a time, since that is what ties a tool call to its turn.
times = itertools.count(clock.now() - clock.DAY)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("messages", nargs="?", type=int, default=10_000)
    parser.add_argument("--against", type=as_checkout, action="append", default=[], help="another checkout to time")
    parser.add_argument("--runs", type=int, default=RUNS)
    options = parser.parse_args()
    runs, cold_runs = options.runs, max(options.runs // RUNS_FOR_A_COLD_ONE, 2)
    with ExitStack() as held:
        stages = [held.enter_context(stage_of(source)) for source in (REPOSITORY, *options.against)]
        for here in stages:
            fill(here, options.messages)
        start(stages[0])
        if b"where you left off" not in stages[0].printed:
            sys.exit("the start of a session was given no hand-off")
        rows = [(name, *compare(stages, hook, runs, settle), target) for name, hook, target in WARM]
        growth = [f"{turn_cost(here, 50, runs) / turn_cost(here, 0, runs):.2f}" for here in stages]
        rows += [
            ("One more turn, 50 MB transcript against a small one", *growth, ""),
            ("Worker's peak memory, MB", *(here.worker_status("VmHWM") // 1000 for here in stages), 160),
            (f"Worker's CPU ticks in {IDLE_SECONDS} idle seconds", *map(idle_ticks, stages), 0),
        ]
        rows += [(f"{name}, no worker", *compare(stages, hook, cold_runs, stop_worker), 20) for name, hook in COLD]
    report(("Median (p95)", "remora", *(source.name for source in options.against), "Target"), rows)


def compare(stages: Sequence[Stage], hook: Hook, runs: int, restore: Callable[[Stage], None]) -> Iterator[str]:
    """The checkouts take turns with the same words, so that a busy machine slows all alike."""
    baseline, timings = [], [[] for _ in stages]
    for here in stages:
        restore(here)
    for _ in range(runs):
        seed = talk.random.random()
        for here, taken in zip(stages, timings, strict=True):
            talk.random.seed(seed)
            baseline.append(here.time_baseline())
            time.sleep(0.01)
            taken.append(hook(here))
            restore(here)
    return ("{:.2f} ({:.2f})".format(*ratios(taken, baseline)) for taken in timings)


def fill(here: Stage, messages: int) -> None:
    """Through capture, as a real store is filled."""
    talk.random.seed(0)
    count = -(-messages // SESSION_LENGTH)
    for number in range(count):
        transcript = here.root / f"{next(sessions)}.jsonl"
        for turn in range(SESSION_LENGTH // 2 - 1):
            if number >= count - WORKING_SESSIONS or turn % TURNS_FOR_A_WORKING_ONE == 0:
                append_work(transcript, here.project, error=KNOWN_ERROR if turn == 0 else "")
            else:
                append(transcript, asked(talk.message(0)["content"]), replied(talk.message(1)["content"]))
        if not number:
            append(transcript, asked("Always use uv, never pip."), replied("Understood."))
            append(transcript, asked("Never edit rates.py by hand, since it is generated."), replied("Understood."))
        stop(here, transcript)
        if not number:
            here.flush()  # or each of the first hooks would start a worker
    for type_ in ("profile", "preference", "preference", "entity", "entity"):
        here.time([here.python, "-c", REMEMBER, talk.sentence(20), type_])
    here.flush()


def guard(here: Stage, in_shell: bool = False) -> float:
    return here.time_hook("claude", "pre-tool-use", in_shell=in_shell, **READ)


def tool_call(here: Stage, event: str, tool: str, **fields: object) -> float:
    given = (
        {"command": f"npm run {talk.sentence(3)}"} if tool == "Bash" else {"file_path": f"{talk.sentence(1).lower()}py"}
    )
    return here.time_hook("claude", event, session_id="s", tool_name=tool, tool_input=given, **fields)


def failure(here: Stage) -> float:
    lines = [talk.sentence(10) for _ in range(20)]
    error = "\n".join(["Exit code 1", *lines, f"Error: cannot find {talk.sentence(4)}"])
    return tool_call(here, "post-tool-use-failure", "Bash", error=error)


def is_ours(here: Stage) -> bool:
    """Another checkout need not give the same answers."""
    return Path(here.packages).is_relative_to(REPOSITORY.resolve())


def advised(here: Stage, event: str, expected: str, tool: str, given: dict[str, str], **fields: object) -> float:
    seconds = here.time_hook("claude", event, session_id=next(sessions), tool_name=tool, tool_input=given, **fields)
    if is_ours(here) and expected.encode() not in here.printed:
        sys.exit(f"the {event} hook did not say {expected!r}")
    return seconds


def broken_rule(here: Stage) -> float:
    return advised(here, "pre-tool-use", "never pip", "Bash", {"command": "pip install requests"})


def warned_edit(here: Stage) -> float:
    return advised(here, "pre-tool-use", "by hand", "Edit", {"file_path": str(here.project / "rates.py")})


def known_failure(here: Stage) -> float:
    return advised(here, "post-tool-use-failure", "uv sync", "Bash", {"command": "pytest -q"}, error=KNOWN_ERROR)


def start(here: Stage) -> float:
    return here.time_hook("claude", "session-start", session_id=next(sessions), source="startup")


def prompt(here: Stage, text: str = "") -> float:
    return here.time_hook("claude", "user-prompt-submit", session_id=next(sessions), prompt=text or talk.sentence(12))


def unrelated_prompt(here: Stage) -> float:
    """In English, which the model reads in half as many tokens as made-up words."""
    seconds = prompt(here, " ".join(talk.random.sample(UNRELATED_WORDS, 12)))
    if is_ours(here) and here.printed:
        sys.exit("a prompt on another subject was given something")
    return seconds


def stop(here: Stage, transcript: Path) -> float:
    reply = append_turn(transcript)
    payload = {"session_id": transcript.stem, "transcript_path": str(transcript), "last_assistant_message": reply}
    return here.time_hook("claude", "stop", **payload)


def append_turn(transcript: Path, bookkeeping_bytes: int = 0) -> str:
    reply = talk.sentence(20)
    blob = {"type": "api-request-blob", "message": "x" * bookkeeping_bytes}
    append(transcript, asked(talk.sentence(10)), blob, replied(reply))
    return reply


def append_work(transcript: Path, project: Path, error: str = "") -> None:
    file = {"file_path": str(project / f"{talk.sentence(1).lower()}py")}
    records = [asked(talk.sentence(20))]
    test = {"command": "pytest -q"}
    mending = [("Bash", test, error), ("Bash", {"command": "uv sync"}, "")] if error else []
    for tool, given, failed in (("Read", file, ""), ("Edit", file, ""), *mending, ("Bash", test, "")):
        call = f"toolu_{uuid.uuid4().hex}"
        result = {"type": "tool_result", "tool_use_id": call, "content": failed or "ok", "is_error": bool(failed)}
        records += [
            {"type": "assistant", "message": _reply({"type": "tool_use", "id": call, "name": tool, "input": given})},
            {"type": "user", "message": {"content": [result]}},
        ]
    append(transcript, *records, replied(" ".join(talk.sentence(12) for _ in range(8))))


def asked(text: str) -> dict[str, object]:
    return {"type": "user", "promptSource": "typed", "message": {"content": text}}


def replied(text: str) -> dict[str, object]:
    return {"type": "assistant", "message": _reply({"type": "text", "text": text})}


def _reply(block: dict[str, object]) -> dict[str, object]:
    return {"id": uuid.uuid4().hex, "content": [block]}


def append(transcript: Path, *records: dict[str, object]) -> None:
    with transcript.open("a") as file:
        for record in records:
            print(json.dumps({**record, "uuid": str(uuid.uuid4()), "timestamp": clock.to_iso(next(times))}), file=file)


def turn_cost(here: Stage, megabytes: int, runs: int) -> float:
    """From Stop until the turn is captured and indexed."""
    transcript = here.root / f"{megabytes}-megabytes.jsonl"
    for _ in range(megabytes * 10):
        append_turn(transcript, bookkeeping_bytes=100_000)
    costs = []
    for _ in range(runs // 2 + 1):
        began = time.perf_counter()
        stop(here, transcript)
        here.flush()
        costs.append(time.perf_counter() - began)
    return statistics.median(costs[1:])


def settle(here: Stage) -> None:
    here.flush()
    time.sleep(0.01)


def stop_worker(here: Stage) -> None:
    here.flush()
    client.stop(here.home)


def idle_ticks(here: Stage) -> int:
    worker = here.worker()
    time.sleep(1)
    before = cpu_ticks(worker)
    time.sleep(IDLE_SECONDS)
    return cpu_ticks(worker) - before


# With the target for the median. Stop comes last, since its session would be the one that is handed off.
WARM: tuple[tuple[str, Hook, object], ...] = (
    ("Guard", guard, 1.3),
    ("Guard, as a shell line", partial(guard, in_shell=True), 1.3),
    ("Before a command", partial(tool_call, event="pre-tool-use", tool="Bash"), 1.3),
    ("Before an edit", partial(tool_call, event="pre-tool-use", tool="Edit"), 1.3),
    ("After a command", partial(tool_call, event="post-tool-use", tool="Bash", tool_response="Done."), 1.3),
    ("A failed command", failure, 1.3),
    ("Before a command, with advice", broken_rule, "p95: 2"),
    ("Before an edit, with advice", warned_edit, "p95: 2"),
    ("A failed command, with its fix", known_failure, "p95: 2"),
    ("SessionStart", start, 2),
    ("UserPromptSubmit", prompt, 2.2),
    ("UserPromptSubmit on another subject", unrelated_prompt, 2.2),
    ("Stop", lambda here: stop(here, here.root / "small.jsonl"), 1.6),
)
COLD: tuple[tuple[str, Hook], ...] = (
    ("UserPromptSubmit", prompt),
    ("UserPromptSubmit that states a rule", partial(prompt, text=RULE)),
    ("SessionStart", start),
    ("Before a command", partial(tool_call, event="pre-tool-use", tool="Bash")),
)

if __name__ == "__main__":
    main()
