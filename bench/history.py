"""What a long session and many notes cost: python -m bench.history [MESSAGES]"""

import itertools
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench import hooks
from bench.common import Stage, Talk, report, stage
from remora import Memory

SHORT = 1000
NOTES = 5000
RUNS = 30
COMMAND_RUNS = 9
REMORA = str(Path(sys.executable).with_name("remora"))
# Embedding 100,000 messages takes minutes, and costs the same for each.
CONFIG = '[embedding]\nprovider = "off"\n'

talk = Talk()
sessions = (f"session-{number}" for number in itertools.count())


def main(messages: int = 100_000) -> None:
    with stage(CONFIG) as short, stage(CONFIG) as long:
        memories = fill(short, SHORT), fill(long, messages)
        cases = {
            "Add a turn, and summarise": add_turn,
            "Context": lambda memory: memory.context("s"),
            "Context with a query": lambda memory: memory.context("s", talk.sentence(8)),
        }
        rows = [(name, *compare(case, *memories)) for name, case in cases.items()]
        report(("Operation", f"{SHORT:,} messages, ms", f"{messages:,} messages, ms", "Ratio (target 2)"), rows)
        print()
        report(("Command", "Median (target 25)", "p95"), command_rows(long))
        print()
        report(("Hook", "Median", "p95"), hook_rows(short))


def fill(here: Stage, count: int) -> Memory:
    memory = here.memory()
    # In one call, so that the worker's first pass does not compete with the filling for the write lock.
    memory.ingest("s", map(talk.message, range(count)))
    here.flush()
    return memory


def add_turn(memory: Memory) -> None:
    memory.ingest("s", [talk.message(0), talk.message(1)])
    memory.summarize("s")


def compare(case: Callable[[Memory], object], *memories: Memory) -> tuple[float, float, float]:
    """Interleaved, so that a busy machine slows both alike."""
    timings: list[list[float]] = [[] for _ in memories]
    for _ in range(RUNS):
        for memory, taken in zip(memories, timings, strict=True):
            began = time.perf_counter()
            case(memory)
            taken.append((time.perf_counter() - began) * 1000)
            time.sleep(0.02)
    short, long = map(statistics.median, timings)
    return short, long, long / short


def command_rows(here: Stage) -> list[tuple[object, ...]]:
    commands = ("sessions", "list s", "search deploy", "roots s", "context s", "context s -q deploy", "notes list")
    return [
        (f"`{line}`", *here.against_baseline(lambda line=line: here.time([REMORA, *line.split()]), COMMAND_RUNS))
        for line in commands
    ]


def hook_rows(here: Stage) -> list[tuple[object, ...]]:
    """With a session to hand over, and more preferences than the start has room for."""
    for _ in range(19):
        hooks.append_turn(here.root / "earlier.jsonl")
    hooks.stop(here, here.root / "earlier.jsonl")
    folder = here.home.folder("memories")
    for number in range(NOTES):
        kind = "notes" if number % 100 else "preferences"
        (folder / kind).mkdir(exist_ok=True)
        (folder / kind / f"{number}.md").write_text(f"---\ntags: [bench]\n---\n{talk.sentence(20)}\n")
    here.flush()

    def start() -> float:
        return here.time_hook("claude", "session-start", session_id=next(sessions))

    def then(hook: Callable[[], float], restore: Callable[[Stage], None]) -> float:
        taken = hook()
        restore(here)
        return taken

    rows: list[tuple[object, ...]] = []
    for state, restore in (("", hooks.settle), (", no worker", hooks.stop_worker)):
        restore(here)
        for name, hook in (("SessionStart", start), ("UserPromptSubmit", partial(hooks.prompt, here))):
            ratios = here.against_baseline(partial(then, hook, restore), COMMAND_RUNS)
            rows.append((f"{name}{state}, {NOTES:,} notes", *ratios))
    return rows


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
