"""Processes and files of the last release, taken from its commit, beside those of this one."""

import inspect
import json
import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from remora.base import tickets
from remora.worker import client, lock, operations
from remora_installers import get
from tests.support.environments import Environment
from tests.support.sandbox import wait_until
from tests.support.transcripts import ClaudeSession
from tests.upgrade import release

DECISION = "We settled on Nomad for the quokka scheduler, because Kubernetes is too heavy."
QUESTION = "What did we settle on for the quokka scheduler?"


class Conversation(ClaudeSession):
    def __init__(self, sandbox):
        super().__init__(sandbox)
        self.said = []

    def go_on(self, prompt=None):
        self.said += [prompt or f"Step {len(self.said)}, please.", f"Step {len(self.said)} is done."]
        self.turn(*self.said[-2:])

    def check(self):
        self.sandbox.flush()
        assert [turn["text"] for turn in self.sandbox.turns(self.name)] == self.said
        assert not self.sandbox.tickets()
        assert rows(self.sandbox, "PRAGMA integrity_check") == [("ok",)]


@pytest.fixture
def talk(sandbox):
    return Conversation(sandbox)


def rows(sandbox, query):
    """Read without migrating."""
    with closing(sqlite3.connect(f"{sandbox.home.journal.as_uri()}?mode=ro", uri=True)) as db:
        return db.execute(query).fetchall()


def worker(sandbox):
    """Read from its file, since a question from this release would make an older worker leave."""
    return lock.signature_file(sandbox.home).read_text()


def begin(environment, talk):
    """Leaves its worker running, with one turn stored."""
    environment.serve_hooks()
    environment.remora("flush")
    talk.go_on(DECISION)
    environment.remora("flush")
    return worker(talk.sandbox)


def recalls(sandbox):
    return wait_until(lambda: "Nomad" in ClaudeSession(sandbox).fire("user-prompt-submit", prompt=QUESTION))


def test_a_session_goes_on_while_the_link_is_switched_and_its_entries_are_renewed(sandbox, old, new, talk):
    current = Environment(sandbox, sandbox.root / "current")
    for each in (old, new):
        (each.path / "stable").symlink_to(current.path)
    install = ["install", "--yes", "--no-model", *(f"--harness={name}" for name in release.HARNESSES)]

    def installed():
        return {name: get(name).installed_hooks() for name in release.HARNESSES}

    current.path.symlink_to(old.path)
    current.remora(*install)
    commands, trusted = installed(), (sandbox.user / ".codex/hooks.json").read_bytes()
    first = begin(current, talk)
    sandbox.hook_command = lambda harness, event: commands[harness][event]
    talk.go_on()
    current.path.unlink()
    current.path.symlink_to(new.path)
    talk.go_on()
    current.remora(*install)
    talk.go_on()
    talk.check()
    assert worker(sandbox) != first
    assert recalls(sandbox)

    renewed = installed()
    for name in release.HARNESSES:
        assert commands[name]
        assert commands[name].items() <= renewed[name].items()
    settings = (sandbox.user / ".claude/settings.json").read_text()
    assert settings.count("remora_hooks.claude") == len(renewed["claude"]), "no hook runs twice"
    now = json.loads((sandbox.user / ".codex/hooks.json").read_bytes())["hooks"]
    for event, groups in json.loads(trusted)["hooks"].items():
        assert now[event][: len(groups)] == groups, "Codex still trusts them"
    assert all(any(event.startswith("post-tool-use") for event in hooks) for hooks in renewed.values())


def test_an_old_hook_is_served_by_the_new_worker(sandbox, old, new, talk):
    serving = begin(new, talk)
    old.serve_hooks()
    talk.go_on()
    assert recalls(sandbox)
    talk.check()
    assert worker(sandbox) == serving


def test_a_new_hook_is_served_by_an_old_worker_that_was_installed_later(sandbox, old, new, talk):
    relay, later = old.path / "packages/remora_hooks/relay.py", time.time() + 60
    os.utime(relay, (later, later))
    serving = begin(old, talk)
    new.serve_hooks()
    talk.go_on()
    assert recalls(sandbox)
    old.remora("flush")
    assert (worker(sandbox), rows(sandbox, "SELECT count(*) FROM messages")) == (serving, [(4,)])
    client.stop(sandbox.home)
    talk.check()


def test_an_old_worker_whose_journal_is_migrated_under_it_loses_nothing_and_gives_way(sandbox, old, new, talk):
    first = begin(old, talk)
    with sandbox.runtime() as runtime:
        assert runtime.db.execute("PRAGMA user_version").fetchone()[0] > 9
    talk.go_on("Now rename the wombat queue.")
    old.remora("flush", check=False)
    new.serve_hooks()
    talk.go_on()
    talk.check()
    assert worker(sandbox) != first
    with sandbox.memory() as memory:
        assert [hit.content for hit in memory.search("wombat") if hit.role == "user"] == [
            "Now rename the wombat queue."
        ]


def test_old_processes_leave_a_migrated_journal_alone_and_their_tickets_are_worked_later(sandbox, old, new, talk):
    begin(new, talk)
    old.serve_hooks()
    with client.held_off(sandbox.home):
        talk.go_on()
        for command in ("remember", "search"):
            refusal = old.remora(command, "The wombat queue is ours.", check=False)
            assert (refusal.returncode, "newer release" in refusal.stderr) == (1, True)
        assert tickets.waiting(sandbox.home)
        assert rows(sandbox, "SELECT count(*) FROM messages") == [(2,)]
    talk.check()


def test_tickets_that_the_release_left_are_worked_with_the_text_that_they_hold(sandbox, old, talk):
    begin(old, talk)
    with client.held_off(sandbox.home):
        talk.go_on()
        turn = {"session_id": "s", "turnId": "t"}
        sandbox.hook("zcode", "user-prompt-submit", turn | {"prompt": "Only the hook saw this."})
        sandbox.hook("zcode", "stop", turn | {"last_assistant_message": "And this."})
        assert rows(sandbox, "PRAGMA user_version") == [(9,)]
        assert len(tickets.waiting(sandbox.home)) == 6
        sandbox.turns(talk.name)  # it migrates, so that no old worker can get there first
    talk.check()
    assert [turn["text"] for turn in sandbox.turns("zcode:s")] == ["Only the hook saw this.", "And this."]


def fields(value, path=""):
    """The paths of all the keys in a JSON value. Those of `evidence` are data: the signals that the model has."""
    if path.endswith(".evidence"):
        return set()
    if isinstance(value, list):
        return {found for item in value for found in fields(item, path)}
    keys = value if isinstance(value, dict) else ()
    return {found for key in keys for found in {f"{path}.{key}", *fields(value[key], f"{path}.{key}")}}


@pytest.mark.needs("backends", "viewer")
def test_an_old_caller_gets_from_the_new_worker_every_field_that_it_got_from_its_own(sandbox, old, new, talk):
    first = begin(old, talk)
    [(project,)] = rows(sandbox, "SELECT project FROM sessions")
    script = [Path(__file__).with_name("old_calls.py"), talk.name, project, QUESTION]
    before = json.loads(old.python(*script))
    new.remora("flush")
    serving = worker(sandbox)
    after = json.loads(old.python(*script))
    assert first != serving == worker(sandbox)
    assert fields(before["results"]) - fields(after["results"]) == set()
    assert [name for name, result in after["results"].items() if "Nomad" not in str(result)] == []
    assert len(before["arguments"]) == 11
    for name, arguments in before["arguments"].items():
        inspect.signature(operations.find(name)).bind(None, **dict.fromkeys(arguments[1:]))
