"""History that the real programs wrote before remora was installed."""

from tests.support.agents import ClaudeCode, OpenCode
from tests.support.scripted_model import call


def test_claude_code_with_a_fork(sandbox, model):
    claude = ClaudeCode(sandbox, model)
    first = claude.ask("yes", call("Bash", command="exit 3"), "ONE", arguments=["--allowedTools", "Bash"])
    fork = claude.ask("yes", "IN THE FORK", resume=first, arguments=["--fork-session"])
    claude.ask("yes", "TWO", resume=first)
    assert sandbox.json("import")["problems"] == []
    assert [turn["text"] for turn in sandbox.turns(f"claude:{first.session}")] == ["yes", "ONE", "yes", "TWO"]
    assert [turn["text"] for turn in sandbox.turns(f"claude:{fork.session}")] == ["yes", "IN THE FORK"]


def test_an_opencode_session_begun_in_1x_and_continued_in_both_versions(sandbox, model):
    first = OpenCode(sandbox, model, 1).ask("yes", call("bash", command="exit 3"), "ONE")
    OpenCode(sandbox, model, 2).ask("yes", call("shell", command="exit 4"), "TWO", resume=first)
    OpenCode(sandbox, model, 1).ask("yes", "THREE", resume=first)
    assert sandbox.json("import")["problems"] == []
    said = [turn["text"] for turn in sandbox.turns(f"opencode:{first.session}")]
    assert said == ["yes", "ONE", "yes", "TWO", "yes", "THREE"]
    with sandbox.runtime() as runtime:
        stored = runtime.db.execute("SELECT target, failed FROM actions ORDER BY created_at")
        assert list(map(tuple, stored)) == [("exit 3", 1), ("exit 4", 1)]
