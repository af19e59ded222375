"""Whatever is wrong, a hook exits 0, nothing stored is lost, and doctor names the cause."""

import json
import os
import resource
import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest

from remora_hooks.hook import MAX_INPUT_BYTES
from tests.support.sandbox import wait_until
from tests.support.transcripts import ClaudeSession

TURN = [{"role": "user", "text": "We deploy with Nomad."}, {"role": "assistant", "text": "Noted."}]


def findings(sandbox):
    checks = sandbox.json("doctor", check=False)["checks"]
    return "\n".join(check["detail"] for check in checks if check["state"] == "error")


def notice(session):
    output = session.sandbox.hook("claude", "user-prompt-submit", session.payload(prompt="How do we deploy?"))
    return (output or {}).get("systemMessage", "")


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"", "empty"),
        (b'{"session_id": "a', "not valid JSON"),
        (b"\xff\xfe\x00", "not valid JSON"),
        (b"[" * 200_000, "not valid JSON"),
        (b"[1]", "not a JSON object"),
        (b" " * (MAX_INPUT_BYTES + 1), "over the limit"),
    ],
    ids=["empty", "cut off", "binary", "deep", "array", "huge"],
)
def test_bad_stdin(sandbox, raw, cause):
    for event in ("session-start", "user-prompt-submit", "pre-tool-use", "stop"):
        assert sandbox.hook("claude", event, raw) is None
    assert cause in findings(sandbox)


@pytest.mark.parametrize("harness", ["claude", "opencode", "zcode"])
def test_fields_of_the_wrong_type_leave_nothing_stuck(sandbox, harness):
    sandbox.flush()
    for value in (None, 5, [], {"a": 1}, "", "\0", "\ud800", "../..", "x" * 4000):
        fields = dict.fromkeys(["session_id", "cwd", "transcript_path", "prompt", "turnId", "timestamp"], value)
        for event in ("user-prompt-submit", "stop"):
            assert sandbox.context(harness, event, fields) == ""
            assert sandbox.context(harness, event, fields | {"session_id": "s"}) == ""
    sandbox.flush()
    assert sandbox.json("status")["stored"]["events_waiting"] == 0


def test_stdin_that_never_closes(sandbox):
    command = sandbox.hook_command("claude", "user-prompt-submit")
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=sandbox.env) as hook:
        assert hook.wait(30) == 0
    assert "was too slow" in findings(sandbox)


def test_a_hook_leaves_though_it_hangs_while_it_reports_that_it_gave_up(sandbox):
    command = sandbox.hook_command("claude", "user-prompt-submit")
    stuck = "import time,remora_hooks.spool as s;s.write_problem=lambda *_:time.sleep(600);h.main()"
    command[-4] = command[-4].replace("h.main()", stuck)
    assert stuck in command[-4]
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=sandbox.env) as hook:
        try:
            assert hook.wait(30) == 0
        finally:
            hook.kill()


def test_a_half_removed_install_never_exits_2(sandbox):
    command = sandbox.hook_command("claude", "user-prompt-submit")
    command[-3] = str(sandbox.root / "gone")
    assert subprocess.run(command, input=b"{}", env=sandbox.env, capture_output=True).returncode in (0, 1)


def test_remora_off(sandbox):
    session = ClaudeSession(sandbox)
    session.user("secret plans")
    assert sandbox.hook("claude", "stop", session.payload(), env={"REMORA_OFF": "1"}) is None
    assert [path.name for path in sandbox.home.root.iterdir()] == ["config.toml"]


def test_a_broken_config_and_the_waiting_capture_are_each_told_once(sandbox):
    session = ClaudeSession(sandbox)
    sandbox.flush()
    sandbox.home.config.write_text("[recall\n")
    assert "config.toml is not valid TOML" in notice(session)
    assert "not valid TOML" in sandbox.run("flush", check=False).stderr
    assert notice(session).startswith("remora: capture is waiting: ")
    assert notice(session) == ""
    session.turn("We deploy with Nomad.", "Noted.")
    assert "not valid TOML" in sandbox.run("flush", check=False).stderr
    assert notice(session) == ""
    assert "not valid TOML" in findings(sandbox)
    sandbox.configure()
    sandbox.flush()
    assert sandbox.turns(session.name) == TURN
    assert notice(session) == ""
    assert findings(sandbox) == ""


def test_a_corrupt_journal_is_left_as_it_is(sandbox):
    sandbox.home.journal.write_bytes(b"not a database" * 1000)
    session = ClaudeSession(sandbox)
    assert "corrupt" in notice(session)
    session.turn("We deploy with Nomad.", "Noted.")
    assert "corrupt" in findings(sandbox)
    sandbox.run("stop")
    assert sandbox.home.journal.read_bytes() == b"not a database" * 1000
    sandbox.home.journal.unlink()
    sandbox.flush()
    assert sandbox.turns(session.name) == TURN


def test_a_locked_journal_delays_only_capture(sandbox):
    ClaudeSession(sandbox).turn("The staging database listens on port 6543.", "Noted.")
    sandbox.flush()
    session = ClaudeSession(sandbox)
    with closing(sqlite3.connect(sandbox.home.journal)) as db:
        db.execute("BEGIN EXCLUSIVE")
        session.turn("We deploy with Nomad.", "Noted.")
        assert "6543" in session.fire("user-prompt-submit", prompt="Which port does the staging database listen on?")
        assert "locked" in findings(sandbox)
    sandbox.flush()
    assert sandbox.turns(session.name) == TURN


def test_a_full_disk_is_told_and_the_turn_is_caught_up(sandbox):
    session = ClaudeSession(sandbox)
    session.user("We deploy with Nomad.")
    session.assistant("Noted.")
    sandbox.flush()

    def refuse_writes():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    for event in ("stop", "session-start"):
        stdin = json.dumps(session.payload()).encode()
        command = sandbox.hook_command("claude", event)
        result = subprocess.run(command, input=stdin, env=sandbox.env, capture_output=True, preexec_fn=refuse_writes)
        assert result.returncode == 0
    assert b"turns cannot be queued" in result.stdout
    sandbox.flush()
    assert sandbox.turns(session.name) == TURN


def test_a_hung_worker_is_bypassed_and_replaced(sandbox):
    ClaudeSession(sandbox).turn("The staging database listens on port 6543.", "Noted.")
    sandbox.flush()
    hung = sandbox.worker_pid()
    os.kill(hung, signal.SIGSTOP)
    session = ClaudeSession(sandbox)
    assert "6543" in session.fire("user-prompt-submit", prompt="Which port does the staging database listen on?")
    session.turn("We deploy with Nomad.", "Noted.")
    wait_until(lambda: sandbox.worker_pid() not in (None, hung), 60)
    sandbox.flush()
    assert sandbox.turns(session.name) == TURN
    assert "did not answer" in sandbox.run("doctor", check=False).stdout
