import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from remora.cli import cli

LINES = "".join(json.dumps({"role": "user", "content": f"We must keep widget_{n}."}) + "\n" for n in range(30))


@pytest.fixture
def remora(sandbox, monkeypatch):
    """Runs a command in this process. With --json it returns the data."""
    monkeypatch.setenv("REMORA_HOME", str(sandbox.home.root))
    monkeypatch.chdir(sandbox.project)

    def run(*arguments, stdin=None):
        result = CliRunner().invoke(cli, arguments, input=stdin, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout) if "--json" in arguments else result.stdout

    return run


def test_messages_are_added_listed_searched_and_deleted(remora):
    added = remora("add", "s1", "user", "We deploy with Nomad.\x1b[2J", "-i", "0.9", "--json")["id"]
    assert len(remora("ingest", "s2", "--json", stdin=LINES)["ids"]) == 30
    assert {session["id"] for session in remora("sessions", "--json")} == {"s1", "s2"}
    assert [(m["id"], m["role"], m["importance"]) for m in remora("list", "s1", "--json")] == [(added, "user", 0.9)]
    assert [m["content"][-3:] for m in remora("list", "s2", "-n", "2", "--json")] == ["28.", "29."]
    (hit,) = remora("search", "nomad", "-s", "s1", "--json")
    assert {"id", "uri", "session", "content", "score"} <= set(hit)
    assert "Nomad.\\x1b[2J" in remora("read", hit["uri"])
    assert remora("delete", added) == f"Erased {added}\n"
    assert remora("search", "nomad") == "Nothing found.\n"


def test_summaries_and_context(remora):
    remora("ingest", "s", stdin=LINES)
    remora("summarize", "s")
    assert remora("summarize", "s", "--json")["written"] == 0
    (root,) = remora("roots", "s", "--json")
    assert (root["messages"], len(root["children"])) == (10, 10)
    assert root["uri"] in remora("roots", "s")
    found = remora("context", "s", "-q", "widget_3", "-t", "150", "--json")
    assert (set(found), found["tokens"] <= 150) == ({"context", "tokens"}, True)
    assert "20 in, 0 left out" in remora("context", "s", "--debug")


def test_notes(remora):
    fact = remora("remember", "CI runs on arm64.", "--type", "fact", "-t", "ci,build", "-t", "arm", "--json")
    assert fact["tags"] == ["ci", "build", "arm"]
    assert "fact, verified" in remora("notes", "verify", fact["id"])
    assert remora("notes", "edit", fact["id"], "-i", "0.3", "--json")["tags"] == fact["tags"]
    assert remora("notes", "edit", fact["id"], "--tag", "", "--json")["tags"] == []
    Path(fact["path"]).unlink()
    Path(remora("notes", "folder").strip(), "mine.md").write_text("By hand.")
    assert [(note["content"], note["scope"]) for note in remora("notes", "list", "--json")] == [("By hand.", "project")]
    assert fact["id"] in remora("notes", "list", "--deleted")
    assert remora("notes", "restore", fact["id"], "--json")["importance"] == 0.3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["add", "s", "robot", "Hi"], "'robot'"),
        (["add", "s", "user", "Hi", "-i", "2"], "--importance"),
        (["delete", "nope"], "'nope'"),
        (["--config", "nowhere.toml", "sessions"], "nowhere.toml"),
    ],
)
def test_a_failure_is_one_line(sandbox, arguments, cause):
    result = sandbox.run(*arguments, check=False)
    assert (result.returncode > 0, result.stdout, len(result.stderr.splitlines())) == (True, "", 1)
    assert cause in result.stderr


def test_another_config_holds_for_the_worker_too(sandbox):
    other = sandbox.root / "other.toml"
    other.write_text('[embedding]\nprovider = "off"\n[recall]\nmax_tokens = 0\n[summaries]\nraw_messages = 5\n')
    sandbox.run("remember", "The staging database listens on port 6543.")
    question = ("recall", "Which port does the staging database listen on?")
    assert sandbox.json(*question)["items"]
    assert not sandbox.json("--config", other, *question)["items"]
    sandbox.run("--config", other, "ingest", "s", stdin=LINES)
    sandbox.run("--config", other, "flush")
    assert [root["messages"] for root in sandbox.json("roots", "s")] == [25]
    assert sandbox.json(*question)["items"]
