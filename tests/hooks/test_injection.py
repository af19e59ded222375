import pytest

from tests.support.transcripts import ClaudeSession

FACT = "The staging database listens on port 6543 behind pgbouncer."
QUESTION = "Which port does the staging database listen on?"


@pytest.fixture
def told(sandbox):
    session = ClaudeSession(sandbox)
    session.turn(FACT, "Understood.")
    sandbox.flush()
    return session


def ask(sandbox, harness, prompt=QUESTION, **fields):
    return sandbox.context(harness, "user-prompt-submit", {"session_id": "other", "prompt": prompt, **fields})


@pytest.mark.parametrize("harness", ["claude", "opencode", "zcode"])
@pytest.mark.parametrize("worker", [True, False])
def test_a_fact_reaches_another_session_once(sandbox, told, harness, worker):
    if not worker:
        sandbox.run("stop")
    assert FACT in ask(sandbox, harness)
    assert FACT not in ask(sandbox, harness)


def test_an_unrelated_prompt_gets_nothing(sandbox, told):
    assert sandbox.hook("claude", "user-prompt-submit", {"session_id": "s", "prompt": "Write a haiku on owls"}) is None


def test_another_project_gets_nothing(sandbox, told):
    assert ask(sandbox, "claude", cwd=str(sandbox.repository("elsewhere/shop"))) == ""


def test_own_turns_come_back_only_after_a_compaction(sandbox, told):
    assert told.fire("user-prompt-submit", prompt=QUESTION) == ""
    told.fire("pre-compact")
    assert FACT in told.fire("user-prompt-submit", prompt=QUESTION)


@pytest.mark.parametrize("worker", [True, False])
def test_the_profile_is_given_at_the_start_and_after_a_compaction(sandbox, worker):
    sandbox.flush()
    (sandbox.home.folder("memories") / "profile.md").write_text("Works on payments, in Lisbon.")
    session, given = ClaudeSession(sandbox), []
    for source in ("startup", "resume", "compact"):
        if not worker:
            sandbox.run("stop")
        given.append("Lisbon" in session.fire("session-start", source=source))
    assert given == [True, False, True]


def test_opencode_gets_the_profile_with_its_first_prompt_and_after_a_compaction(sandbox):
    sandbox.run("remember", "Prefers tabs.", "--type", "preference", "--scope", "all-projects")
    assert "Prefers tabs." in ask(sandbox, "opencode", "hello")
    assert ask(sandbox, "opencode", "hello") == ""
    sandbox.hook("opencode", "pre-compact", {"session_id": "other"})
    assert "Prefers tabs." in ask(sandbox, "opencode", "hello")
