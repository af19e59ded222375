import contextlib

import pytest

from tests.support.agents import ClaudeCode, OpenCode
from tests.support.sandbox import wait_until


@pytest.mark.parametrize("version", [None, 1, 2], ids=["claude", "opencode1", "opencode2"])
def test_what_is_said_between_pause_and_resume_is_never_stored(sandbox, model, version):
    agent = (OpenCode(sandbox, model, version) if version else ClaudeCode(sandbox, model)).install()
    sandbox.flush()
    with agent.service() if version == 2 else contextlib.nullcontext():
        first = agent.ask("Before the pause.")
        assert "Memory is paused for this session." in agent.command("remora-pause", "", first).requests[0].text
        agent.ask("The surprise party is on Thursday.", "Thursday it is.", resume=first)
        assert "Memory is resumed for this session." in agent.command("remora-resume", "", first).requests[0].text
        agent.ask("After the pause.", "Welcome back.", resume=first)
        session = f"{agent.harness}:{first.session}"
        wait_until(lambda: {"role": "assistant", "text": "Welcome back."} in sandbox.turns(session))
    assert {"Before the pause.", "After the pause."} <= {turn["text"] for turn in sandbox.turns(session)}
    assert sandbox.holds("Thursday") == []
