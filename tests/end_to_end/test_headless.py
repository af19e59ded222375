"""The recipe for CI in docs/install.md."""

from tests.support.agents import ClaudeCode

FACT = "We deploy the billing service with Nomad, never with Kubernetes."


def test_a_job_recalls_from_an_export_and_keeps_nothing(sandbox, model):
    export, elsewhere = sandbox.root / "memory.jsonl", {"REMORA_HOME": str(sandbox.root / "laptop")}
    laptop = sandbox.repository("laptop/shop", "git@example.com:acme/shop.git")
    sandbox.run("remember", FACT, cwd=laptop, env=elsewhere)
    sandbox.run("export", "--project", ".", "-o", export, cwd=laptop, env=elsewhere)
    sandbox.run("stop", env=elsewhere)
    sandbox.git(sandbox.project, "remote", "add", "origin", "https://example.com/acme/shop")

    claude = ClaudeCode(sandbox, model).install()
    sandbox.run("import", export)
    sandbox.run("config", "set", "capture.enabled", "false")
    asked = claude.ask("How do we deploy the billing service?", "With a zeppelin.")
    sandbox.run("flush", "--timeout", "60")
    sandbox.run("stop")
    assert FACT in asked.requests[0].text
    assert not sandbox.holds("zeppelin")
