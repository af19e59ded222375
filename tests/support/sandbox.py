"""A throwaway user: a home folder, a project, and remora run in them as real processes."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
import tomlkit

import remora_hooks
from remora import Memory
from remora.base.home import Home
from remora.runtime import Runtime
from remora.worker import client
from remora_hooks import spool
from remora_installers.program import Program
from tests.support import systems

PACKAGES = str(Path(remora_hooks.__file__).parents[1])
REMORA = str(Path(sys.executable).with_name("remora.exe" if systems.WINDOWS else "remora"))


def skip_or_fail(reason):
    """A missing program is a skip on a developer's machine, and a failure in CI."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def wait_until(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return result


class Sandbox:
    """Search is by keyword unless a test configures the embedding provider, since the model is slow to load."""

    def __init__(self, root):
        self.root = root
        self.user = root / "user"
        self.home = Home(self.user / "memory")
        self.project = self.repository("shop")
        self.home.root.mkdir(0o700)
        self.env = systems.environment(self.user) | {"REMORA_HOME": str(self.home.root)}
        self.env |= {name: os.environ[name] for name in ["TZ"] if name in os.environ}
        self.settings = {}
        self.configure(embedding={"provider": "off"}, worker={"idle_seconds": 120})

    def repository(self, name, remote=None):
        folder = self.user / name
        folder.mkdir(parents=True, exist_ok=True)
        if systems.lacks_git():
            systems.make_repository(folder, remote)
            return folder
        self.git(folder, "init", "-q", "-b", "main")
        if remote:
            self.git(folder, "remote", "add", "origin", remote)
        return folder

    def git(self, folder, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        env = systems.environment(self.user)
        if systems.lacks_git():
            pytest.skip("git is not installed")
        subprocess.run(["git", *identity, *map(str, arguments)], cwd=folder, env=env, check=True, capture_output=True)

    def configure(self, **sections):
        for name, values in sections.items():
            self.settings.setdefault(name, {}).update(values)
        self.home.config.write_text(tomlkit.dumps(self.settings), "utf-8")

    def run(self, *arguments, stdin=None, cwd=None, env=None, check=True):
        result = subprocess.run(
            [REMORA, *map(str, arguments)],
            input=stdin or "",
            cwd=cwd or self.project,
            env={**self.env, **(env or {})},
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        assert not check or result.returncode == 0, result.stderr
        return result

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def hook_command(self, harness, event):
        return Program(sys.executable, PACKAGES, str(self.home.root)).hook(harness, event)

    def hook(self, harness, event, payload, env=None):
        """Run a hook, and return its parsed output or None. `cwd` defaults to the project."""
        raw = payload if isinstance(payload, bytes) else json.dumps({"cwd": str(self.project), **payload}).encode()
        command, env = self.hook_command(harness, event), {**self.env, **(env or {})}
        result = subprocess.run(command, input=raw, env=env, cwd=self.project, capture_output=True, timeout=30)
        assert (result.returncode, result.stderr) == (0, b"")
        return json.loads(result.stdout) if result.stdout else None

    def context(self, harness, event, payload, env=None):
        """What a hook injects."""
        output = self.hook(harness, event, payload, env) or {}
        return output.get("context") or output.get("hookSpecificOutput", {}).get("additionalContext", "")

    def memory(self, project=None):
        return Memory(project or self.project, home=self.home.root)

    def runtime(self):
        return Runtime(self.home)

    def flush(self):
        """Leaves the worker running."""
        client.WorkerClient(self.home).flush(60)

    def worker_pid(self):
        return client.running(self.home)

    def turns(self, session):
        with self.memory() as memory:
            if session not in [known.id for known in memory.sessions(all_projects=True)]:
                return []
            return [{"role": message.role, "text": message.content} for message in memory.messages(session, 0)]

    def tickets(self):
        """Whatever lies in their folder, apart from the spares."""
        return [path for path in self.home.root.glob("tickets/*") if path.suffix != spool.SPARE_SUFFIX]

    def holds(self, text):
        """The files of the home whose bytes hold the text."""
        files = (path for path in self.home.root.rglob("*") if path.is_file())
        return [path for path in files if text.encode() in path.read_bytes()]

    def close(self):
        client.stop(self.home)
        # A worker that is still starting finds no home, and leaves.
        if self.home.root.exists() and systems.renamed(self.home.root, self.root / "closed"):
            client.stop(Home(self.root / "closed"))


def tool(path):
    """A program that a script in .ci/setup installs, by its path below the tools folder."""
    if sys.platform != "linux":
        pytest.skip(f"{path} is set up only on Linux")
    found = Path(os.environ.get("REMORA_TEST_TOOLS") or Path(__file__).parents[2] / ".tools", path)
    if not found.exists():
        skip_or_fail(f"{path} is not installed; .ci/run installs it")
    return found
