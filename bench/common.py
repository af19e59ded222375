"""A throwaway home, timed processes, and made-up coding talk."""

import itertools
import json
import os
import random
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import remora_hooks
from remora import Memory
from remora.base.home import Home
from remora.worker import client
from remora_hooks.hook import BOOT

FLAGS = ("-I", "-S", "-c")
STARTING_SECONDS = 0.5
PACKAGES = str(Path(remora_hooks.__file__).parents[1])


@dataclass
class Stage:
    root: Path
    home: Home
    project: Path
    env: dict[str, str]
    python: str = sys.executable
    packages: str = PACKAGES
    printed: bytes = b""  # by the last process

    def memory(self) -> Memory:
        return Memory(self.project, home=self.home.root)

    def flush(self) -> None:
        """Leaves the worker warm."""
        client.WorkerClient(self.home).flush(None)

    def time(self, command: Sequence[str], stdin: bytes = b"") -> float:
        """Seconds until the process has exited and closed its output, which is when a harness goes on."""
        began = time.perf_counter()
        done = subprocess.run(command, input=stdin, env=self.env, cwd=self.project, capture_output=True, check=True)
        self.printed = done.stdout
        return time.perf_counter() - began

    def time_baseline(self) -> float:
        return self.time([self.python, *FLAGS, "pass"])

    def time_hook(self, harness: str, event: str, *, in_shell: bool = False, **payload: object) -> float:
        command = [self.python, *FLAGS, BOOT.format(harness=harness), self.packages, str(self.home.root), event]
        if in_shell:
            command = ["/bin/sh", "-c", f"exec {shlex.join(command)}"]
        return self.time(command, json.dumps({"cwd": str(self.project), **payload}).encode())

    def against_baseline(
        self, timed: Callable[[], float], runs: int, between: Callable[[], object] = lambda: time.sleep(0.02)
    ) -> tuple[float, float]:
        """The median and the p95 of `timed`, as multiples of the median of interleaved baseline runs."""
        baseline, measured = [], []
        for _ in range(runs):
            between()
            baseline.append(self.time_baseline())
            between()
            measured.append(timed())
        return ratios(measured, baseline)

    def worker(self) -> int | None:
        return client.running(self.home)

    def worker_status(self, field: str) -> int:
        return process_status(self.worker(), field)


def process_status(pid: int | None, field: str) -> int:
    """A number from /proc/PID/status, such as VmHWM in kB."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(f"{field}:"))


def cpu_ticks(pid: int | None) -> int:
    return sum(map(int, Path(f"/proc/{pid}/stat").read_text().split()[13:15]))


def ratios(measured: Sequence[float], baseline: Sequence[float]) -> tuple[float, float]:
    unit = statistics.median(baseline)
    return statistics.median(measured) / unit, statistics.quantiles(measured, n=20)[-1] / unit


@contextmanager
def stage(config: str = "", *, home: Path | None = None) -> Iterator[Stage]:
    with tempfile.TemporaryDirectory(prefix="remora-bench-") as folder:
        root = Path(folder)
        own, project = Home(home or root / "memory"), root / "shop"
        own.root.mkdir(0o700, exist_ok=True)
        if config:  # an install leaves none
            own.config.write_text(config)
        subprocess.run(["git", "init", "-q", "-b", "main", project], check=True)
        try:
            yield Stage(root, own, project, {"HOME": folder, "REMORA_HOME": str(own.root), "PATH": os.environ["PATH"]})
        finally:
            client.stop(own)
            time.sleep(STARTING_SECONDS)  # one that was still starting has no lock yet
            client.stop(own)


COMMON = "the a to of and in is it that we for on with this not be so now when but as from".split()  # noqa: SIM905
TOPICS = (  # noqa: SIM905
    "test file error function request cache build deploy config database query index user order retry "
    "timeout queue worker schema migration token session branch commit server client log metric payment"
).split()
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


class Talk:
    """Seeded sentences whose words follow Zipf's law, as real ones do."""

    def __init__(self, seed: int = 0) -> None:
        self.random = random.Random(seed)
        rare = ["".join(self.random.choices(SYLLABLES, k=self.random.randint(2, 4))) for _ in range(20_000)]
        self.words = [*COMMON, *TOPICS, *rare]
        self.weights = list(itertools.accumulate(1 / rank for rank in range(2, len(self.words) + 2)))

    def sentence(self, words: int) -> str:
        return " ".join(self.random.choices(self.words, cum_weights=self.weights, k=words)).capitalize() + "."

    def message(self, number: int) -> dict[str, str]:
        role, sentences = ("assistant", self.random.randint(1, 3)) if number % 2 else ("user", 1)
        return {"role": role, "content": " ".join(self.sentence(self.random.randint(5, 14)) for _ in range(sentences))}


def report(headers: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """A Markdown table, ready for the docs."""
    for row in (headers, ["---"] * len(headers), *rows):
        print("| " + " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row) + " |")
