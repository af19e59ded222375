"""Every sample gives its expected turns through the real hooks and worker."""

import json

import pytest

from tests.support.transcripts import ClaudeSession, execute, load_database, sample_json, sample_lines

CLAUDE = ["interactive", "tools-and-resume", "subagent-compact", "subagent-compact-fork"]
ZCODE = ["basic", "retry-steer-interrupt", "reset-tail-compact"]


@pytest.mark.parametrize("name", CLAUDE)
@pytest.mark.parametrize("stop_by_stop", [False, True])
def test_claude(sandbox, name, stop_by_stop):
    session = ClaudeSession(sandbox)
    for line in sample_lines(f"claude/{name}.jsonl"):
        with session.path.open("ab") as file:
            file.write(line)
        if stop_by_stop and json.loads(line)["type"] == "assistant":
            session.fire("stop")
            sandbox.flush()
    session.fire("stop")
    sandbox.flush()
    assert sandbox.turns(session.name) == sample_json(f"claude/{name}.expected.json")


def test_a_claude_fork_adds_only_its_own_turns(sandbox):
    parent, fork = ClaudeSession(sandbox), ClaudeSession(sandbox)
    parent.path.write_bytes(b"".join(sample_lines("claude/subagent-compact.jsonl")))
    fork.path.write_bytes(b"".join(sample_lines("claude/subagent-compact-fork.jsonl")))
    parent.fire("stop")
    fork.fire("stop")
    sandbox.flush()
    assert sandbox.turns(fork.name) == sample_json("claude/subagent-compact-fork.expected.json")[3:]


@pytest.mark.parametrize("name", ZCODE)
@pytest.mark.parametrize("stop_by_stop", [False, True])
@pytest.mark.parametrize("with_database", [False, True])
def test_zcode(sandbox, name, stop_by_stop, with_database):
    lines, stops = sample_lines(f"zcode/{name}.jsonl"), sample_json(f"zcode/{name}.stops.json")
    session = json.loads(lines[0])["sessionId"]
    rollout = sandbox.user / f".zcode/cli/rollout/model-io-{session}.jsonl"
    rollout.parent.mkdir(parents=True)
    if with_database:  # for the last sample it is another session's, which settles nothing
        load_database(
            f"zcode/{name if name != ZCODE[-1] else 'basic'}.db.sql", sandbox.user / ".zcode/cli/db/db.sqlite"
        )
    for stop in stops if stop_by_stop else stops[-1:]:
        rollout.write_bytes(b"".join(lines[: stop["lines"]]))
        sandbox.hook("zcode", "stop", {"session_id": session, **stop})
        sandbox.flush()
    assert sandbox.turns(f"zcode:{session}") == sample_json(f"zcode/{name}.expected.json")


@pytest.mark.parametrize("name", ZCODE[:2])
def test_zcode_from_its_database_alone(sandbox, name):
    database = load_database(f"zcode/{name}.db.sql", sandbox.user / ".zcode/cli/db/db.sqlite")
    [(session,)] = execute(database, "SELECT id FROM session")
    for stop in sample_json(f"zcode/{name}.stops.json"):
        sandbox.hook("zcode", "stop", {"session_id": session, **stop})
    sandbox.flush()
    assert sandbox.turns(f"zcode:{session}") == sample_json(f"zcode/{name}.expected.json")


@pytest.mark.parametrize("version", ["v1", "v2"])
@pytest.mark.parametrize("stop_by_stop", [False, True])
def test_opencode(sandbox, version, stop_by_stop):
    database = load_database(f"opencode/store-{version}.sql", sandbox.user / ".local/share/opencode/opencode.db")
    expected = sample_json(f"opencode/store-{version}.expected.json")
    table = "message" if version == "v1" else "session_message"
    execute(database, f"CREATE TABLE later AS SELECT * FROM {table}")
    execute(database, f"DELETE FROM {table}")
    for message_id, session in execute(database, "SELECT id, session_id FROM later ORDER BY time_created, id"):
        execute(database, f"INSERT INTO {table} SELECT * FROM later WHERE id = ?", message_id)
        if stop_by_stop:
            sandbox.hook("opencode", "stop", {"session_id": session})
            sandbox.flush()
    for session in expected:
        sandbox.hook("opencode", "stop", {"session_id": session})
    sandbox.flush()
    assert {session: sandbox.turns(f"opencode:{session}") for session in expected} == expected
