"""One call through OpenCode's providers."""

import json
import os
import re

from remora.errors import RemoraError
from remora.harnesses import records
from remora.harnesses.oneshot import Reply, Request, Run

PROGRAM = "opencode"
AGENT = "remora-learning"
NO_SESSION = {"OPENCODE_DB": ":memory:", "OPENCODE_DISABLE_AUTOUPDATE": "1"}


def ask(request: Request, run: Run) -> Reply:
    version = re.search(r"(\d+)\.\d+", run(["--version"]))
    return _run_agent(request, run) if version and int(version[1]) < 2 else _generate(request, run)


def _run_agent(request: Request, run: Run) -> Reply:
    """1.x. Not `--pure`, since plugins can supply logins; ours sees REMORA_OFF."""
    servers = (records.parse(run(["debug", "config"], env=NO_SESSION)) or {}).get("mcp") or {}
    config = records.parse(os.environ.get("OPENCODE_CONFIG_CONTENT", "")) or {}
    config["agent"] = {AGENT: {"mode": "primary", "prompt": request.system, "permission": {"*": "deny"}}}
    config["mcp"] = {name: {**server, "enabled": False} for name, server in servers.items()}
    config["share"] = "disabled"
    env = {
        **NO_SESSION,
        "OPENCODE_CONFIG_CONTENT": json.dumps(config),
        "OPENCODE_EXPERIMENTAL_OUTPUT_TOKEN_MAX": str(request.reply_tokens),
    }
    model = ["--model", request.model] if request.model else []
    output = run(["run", "--agent", AGENT, "--title", AGENT, "--format", "json", *model], stdin=request.prompt, env=env)
    texts, tokens = [], 0
    for event in filter(None, map(records.parse, output.split("\n"))):
        if event.get("type") == "error":
            raise RemoraError(f"OpenCode answered: {json.dumps(event.get('error'))}")
        if event.get("type") == "text":
            texts.append(event["part"]["text"])
        elif event.get("type") == "step_finish":
            tokens += event["part"].get("tokens", {}).get("total", 0)
    return Reply("\n".join(texts), tokens)


def _generate(request: Request, run: Run) -> Reply:
    """2.x has a route for this, which makes no session. Its logins are in the database."""
    body: dict[str, object] = {"prompt": f"{request.system}\n\n{request.prompt}"}
    if request.model:
        provider, _, model = request.model.partition("/")
        body["model"] = {"providerID": provider, "id": model}
    output = run(["api", "--standalone", "post", "/api/experimental/generate/text", "-d", json.dumps(body)])
    text = ((records.parse(output) or {}).get("data") or {}).get("text")
    if not isinstance(text, str):
        raise RemoraError(f"OpenCode answered: {output or 'nothing'}")
    return Reply(text)
