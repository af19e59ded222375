"""The real programs, with remora installed, judged by what their model is sent."""

import pytest

from tests.support.agents import ClaudeCode, OpenCode
from tests.support.scripted_model import call

FACT = "We deploy the billing service with Nomad, never with Kubernetes."
QUESTION = "How do we deploy the billing service?"
ADDRESS = "viking://local/memories"


@pytest.mark.parametrize(("version", "path_input"), [(1, "filePath"), (2, "path")])
def test_what_claude_code_is_told_reaches_opencode_and_back(sandbox, model, version, path_input):
    claude, opencode = ClaudeCode(sandbox, model).install(), OpenCode(sandbox, model, version).install()
    told = claude.ask(FACT, "Understood.")
    sandbox.flush()

    answer = "The billing canary runs in the Frankfurt datacenter first."
    asked = opencode.ask(
        QUESTION,
        call("read", **{path_input: ADDRESS}),
        opencode.once_offered(call("remora_search", query="billing Nomad")),
        answer,
    )
    assert [request.text.count(FACT) for request in asked.requests[:2]] == [1, 1]
    assert asked.requests[0].text in asked.requests[-1].text, "earlier bytes change, which defeats the prompt cache"
    denial, *_, hits = asked.requests[-1].tool_results
    assert "Use the MCP tool remora_read" in denial
    assert FACT in hits
    sandbox.flush()
    assert sandbox.turns(f"opencode:{asked.session}") == [
        {"role": "user", "text": QUESTION},
        {"role": "assistant", "text": answer},
    ]

    resumed = claude.ask("In which datacenter does the billing canary run?", "Frankfurt.", resume=told)
    assert answer in resumed.requests[0].text
    assert resumed.requests[0].text.count(FACT) == 1, "the session's own turn was injected"
    sandbox.flush()
    assert [turn["text"] for turn in sandbox.turns(f"claude:{told.session}")] == [
        FACT,
        "Understood.",
        "In which datacenter does the billing canary run?",
        "Frankfurt.",
    ]
