import sqlite3
import time
from contextlib import closing

import pytest

from remora.base import clock
from remora.base.tickets import Ticket
from remora.worker import events
from tests.support.transcripts import ClaudeSession

QUESTION = "Which port does the staging database listen on?"


def prompts(sandbox, session):
    sandbox.flush()
    return [turn["text"] for turn in sandbox.turns(session.name) if turn["role"] == "user"]


@pytest.mark.parametrize("whole_project", [True, False])
def test_what_is_said_in_a_pause_is_never_caught_up(sandbox, whole_project):
    session, other = ClaudeSession(sandbox), ClaudeSession(sandbox)
    scope = [] if whole_project else ["--session", session.name]
    session.turn("before", "Noted.")
    sandbox.run("pause", *scope)
    session.turn("Zanzibar", "Noted.")
    other.turn("elsewhere", "Noted.")
    session.user("Zanzibar, interrupted, with no hook")
    sandbox.run("resume", *scope)
    session.turn("after", "Noted.")
    sandbox.flush()
    sandbox.run("import", "--harness", "claude")
    assert prompts(sandbox, session) == ["before", "after"]
    assert prompts(sandbox, other) == ([] if whole_project else ["elsewhere"])
    assert sandbox.holds("Zanzibar") == []


@pytest.mark.parametrize("worker", [True, False])
def test_the_slash_command_pauses_capture_and_recall(sandbox, worker):
    ClaudeSession(sandbox).turn("The staging database listens on port 6543.", "Noted.")
    sandbox.flush()
    session = ClaudeSession(sandbox)
    if not worker:
        sandbox.run("stop")
    assert "paused for this session" in session.turn("/remora-pause", "Paused.")
    assert session.turn(QUESTION, "No idea.") == ""
    assert "resumed" in session.turn("remora:resume \nTell the user.", "Resumed.")
    time.sleep(0.002)
    assert "6543" in session.turn(QUESTION, "6543.")
    assert prompts(sandbox, session) == [QUESTION]


def test_a_pause_that_cannot_be_recorded_says_so_and_does_not_set_in_later(sandbox):
    session = ClaudeSession(sandbox)
    session.turn("before", "Noted.")
    sandbox.flush()
    ticket = Ticket("claude", "user-prompt-submit", clock.now(), session.payload())
    with closing(sqlite3.connect(sandbox.home.journal)) as other, sandbox.runtime() as runtime:
        other.execute("BEGIN IMMEDIATE")
        answer = events.handle(runtime, ticket, {**session.payload(), "prompt": "/remora-pause"})
    assert b"Nothing was paused, as the journal is locked" in answer
    session.turn("after", "Noted.")
    assert prompts(sandbox, session) == ["before", "after"]


def test_resuming_a_session_says_when_its_project_is_still_paused(sandbox):
    sandbox.run("pause")
    project = sandbox.json("status")["project"]
    assert project["paused"] is True
    assert (project["capture"], project["recall"]) == (False, False)
    assert "paused here until `remora resume`" in sandbox.run("recall", "How do we deploy?").stderr
    assert "still paused" in sandbox.run("resume", "--session", "claude:a").stdout
    assert "no session" in sandbox.run("pause", "--session", "typo", check=False).stderr


@pytest.mark.parametrize("command", ["/remora-pause", "<editor>a.py</editor>\n/remora-pause project"])
def test_a_pause_holds_while_the_config_is_broken(sandbox, command):
    session, settings = ClaudeSession(sandbox), sandbox.home.config.read_text()
    sandbox.home.config.write_text("[privacy")
    assert "Memory is paused" in session.turn(command, "Paused.")
    session.turn("Zanzibar", "Noted.")
    sandbox.home.config.write_text(settings)
    session.turn("Zanzibar again", "Noted.")
    sandbox.flush()
    assert sandbox.holds("Zanzibar") == []
