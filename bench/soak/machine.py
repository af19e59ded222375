"""A throwaway user's machine, which has the last release installed and is later upgraded in place."""

import contextlib
import json
import os
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import remora_installers
from bench.common import process_status
from remora import harnesses
from remora_hooks import relay
from tests.support.environments import REPOSITORY, Environment
from tests.support.sandbox import Sandbox
from tests.upgrade.release import HARNESSES, unpack

PING = b'{"operation": "ping", "build": 0}\n'  # a worker of the release would give way to our own build


class Run(NamedTuple):
    seconds: float
    code: str
    harness: str
    event: str
    last_fault: str


class Machine:
    """It is also the `rig` through which the tests' writers send their events."""

    def __init__(self, root: Path, home: Path, backend: dict[str, object]) -> None:
        self.sandbox = sandbox = Sandbox(root)
        self.home = sandbox.home
        self.home.config.unlink()
        self.home.root.rmdir()
        self.home.root.symlink_to(home)
        sandbox.settings.clear()
        sandbox.configure(backend=backend)
        os.environ.clear()  # the installers find a harness's files by this process's variables
        os.environ.update(sandbox.env)
        self.current = Environment(sandbox, root / "current")
        self.hooks: dict[str, dict[str, list[str]]] = {}
        self.runs: list[Run] = []
        self.last_fault = ""
        self.failures: list[str] = []
        self.answers: Counter[str] = Counter()
        self.is_upgraded = False
        self._install("old", unpack(root / "release"), HARNESSES)

    def upgrade(self) -> None:
        self._install("new", REPOSITORY, harnesses.NAMES)
        self.is_upgraded = True

    def _install(self, name: str, tree: Path, names: tuple[str, ...]) -> None:
        """The steps of install.sh, with this environment's libraries and model."""
        built = Environment.of(self.sandbox, name, tree).path
        (built / "stable").symlink_to(self.current.path)
        (built / "models").symlink_to(Path(sys.prefix, "models"))
        (link := built.with_name("next")).symlink_to(built)
        link.replace(self.current.path)
        self.current.remora("install", "--yes", *(f"--harness={each}" for each in names))
        self.hooks = {each: remora_installers.get(each).installed_hooks() for each in names}

    def answer(self, harness: str, event: str, payload: dict[str, object]) -> dict[str, object]:
        """Run the hook that is installed for the event, if there is one, and return its output."""
        if not (command := self.hooks[harness].get(event)):
            return {}
        began, code = time.perf_counter(), "current" if self.is_upgraded else "release"
        done = subprocess.run(command, input=json.dumps(payload).encode(), capture_output=True, timeout=60)
        self.runs.append(Run(time.perf_counter() - began, code, harness, event, self.last_fault))
        if done.returncode or done.stderr:
            self.failures.append(f"{harness} {event}: exit {done.returncode}, {done.stderr!r}")
            return {}
        self.answers[event] += bool(done.stdout)
        return {key: value for line in done.stdout.splitlines() for key, value in json.loads(line).items()}

    fire = answer

    def worker(self) -> int | None:
        with contextlib.suppress(relay.Unanswered):
            reply = json.loads(relay.ask(str(self.home.root), PING, 2, 2) or "{}")
            return reply.get("result", {}).get("pid")
        return None

    def worker_megabytes(self) -> float | None:
        with contextlib.suppress(OSError, StopIteration):
            return process_status(self.worker(), "VmRSS") / 1000
        return None

    def processes(self) -> int:
        count = 0
        for command in Path("/proc").glob("[0-9]*/cmdline"):
            with contextlib.suppress(OSError):
                count += bytes(self.home.root) in command.read_bytes().split(b"\0")
        return count
