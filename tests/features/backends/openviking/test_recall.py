"""What comes back from the server: memories for prompts and starts, and its files."""

import asyncio
import io
import json
import socket

import pytest
from mcp import Client, StdioServerParameters

from remora.base.errors import RemoraError
from remora.base.repository import locate
from remora.features.backends.openviking import bridge, files, memories, start
from tests.support.agents import ClaudeCode
from tests.support.sandbox import REMORA, wait_until
from tests.support.scripted_model import ScriptedModel

KEY = "ghp_" + "a1B2c3D4e5" * 4


def test_a_turn_in_claude_code_becomes_a_memory_that_is_recalled_and_can_be_erased(server, sandbox):
    url = server.settings()["url"]
    options = ("--harness", "claude", "--no-model", "--openviking-url", url, "--api-key-env", "MY_KEY")
    sandbox.run("install", *options, env={"MY_KEY": server.key})
    prompt = "I prefer tabs over spaces. This project uses Nomad clusters behind Consul."
    memory, question = "Uses Nomad clusters behind Consul.", "Are the Nomad clusters behind Consul?"
    with ScriptedModel() as model:
        claude = ClaudeCode(sandbox, model)
        told = claude.ask(prompt, "Understood.")
        wait_until(lambda: sandbox.flush() or memory in sandbox.json("recall", question)["context"], 120)
        assert server.messages(f"claude:{told.session}") == [prompt, "Understood."]
        wait_until(lambda: sandbox.flush() or sandbox.holds("Prefers tabs over spaces."), 60)
        # On a loaded machine, a hook may miss its deadline.
        recalled = (memory, "Prefers tabs over spaces.")
        wait_until(lambda: all(map(claude.ask(question, "Yes.").requests[0].text.__contains__, recalled)), 120)

    sandbox.run("forget", f"claude:{told.session}")
    wait_until(lambda: sandbox.run("flush", check=False).returncode == 0, 120)  # it waits for extractions
    assert server.files("**/nomad.md") + server.files("**/tabs.md") + server.messages(f"claude:{told.session}") == []
    assert sandbox.holds("tabs over spaces") == []


def test_scope_and_the_gate(server, proxy, driver, sandbox):
    driver.say("s", "hello")
    server.write("viking://~/memories/profile.md", "Deploys staging clusters daily")
    server.write(f"viking://~/peers/{driver.project()}/memories/entities/tool/a.md", "Staging clusters need Nomad")
    server.write("viking://~/peers/another/memories/entities/tool/b.md", "Staging clusters need Helm")
    server.write("viking://~/memories/entities/pet/c.md", f"Keeps three goldfish named {KEY}")
    driver.deliver()
    assert sorted(driver.found("staging clusters")) == ["Deploys staging clusters daily", "Staging clusters need Nomad"]
    assert driver.found("rename the parser module") == []
    assert b"viking://user/memories" not in proxy.sent

    proxy.state = "down"
    items = start.start_items(driver.runtime, driver.project())
    assert [item.content[:20] for item in items] == [
        "Deploys staging clus",
        "Staging clusters nee",
        "Keeps three goldfish",
    ]
    assert sandbox.holds(KEY) == []
    proxy.state = "up"
    driver.choose(unscoped_memories=False)
    assert driver.found("staging clusters") == ["Staging clusters need Nomad"]
    assert [item.content for item in start.start_items(driver.runtime, driver.project())] == driver.found(
        "staging Nomad"
    )


def test_the_gate_follows_an_embedder_that_scores_everything_high(server, proxy, driver, monkeypatch):
    server.write("viking://~/memories/entities/tool/a.md", "Staging clusters need Nomad")
    find = memories.find
    squeezed = lambda *a: [{**hit, "score": 0.8 + hit["score"] / 5} for hit in find(*a)]  # noqa: E731
    monkeypatch.setattr(memories, "find", squeezed)
    assert driver.found("rename the parser module") != []
    driver.deliver()
    assert driver.found("rename the parser module") == []
    assert driver.found("staging clusters") == ["Staging clusters need Nomad"]


def test_the_servers_files(server, proxy, driver, sandbox):
    runtime, place = driver.runtime, locate(sandbox.project)
    note = driver.remember("We deploy with Nomad")
    driver.deliver()
    uri = files.publish(runtime, note.id)
    assert files.read(runtime, place, uri) == "We deploy with Nomad"
    assert files.listing(runtime, place, uri.rpartition("/")[0]) == [uri]
    assert "viking://~/memories/" in files.listing(runtime, place, "viking://~/")
    server.write(others := "viking://~/peers/another/memories/a.md", "Another project's")
    for address, cause in (
        (others, "denies access"),
        ("viking://~/memories/none.md", "has no"),
        ("viking://user/dev/privacy/a", "keeps secrets"),
        ("viking://user/memories/a.md", "viking://~/memories"),
    ):
        with pytest.raises(RemoraError, match=cause):
            files.read(runtime, place, address)
    with pytest.raises(RemoraError, match="is a folder"):
        files.forget(runtime, place, "viking://~/memories")
    assert sandbox.json("forget", uri, "--dry-run") == {"would_erase": [uri]}
    told = sandbox.run("forget", uri)
    assert (told.stdout, "memory_diff.json" in told.stderr) == ("Erased 1 server file.\n", True)
    assert (server.notes(), sandbox.holds("We deploy with Nomad")) == ([], [])


def test_our_tools_remember_read_search_and_forget_on_the_server(server, proxy, sandbox):
    async def use():
        parameters = StdioServerParameters(command=REMORA, args=["mcp"], env=sandbox.env, cwd=sandbox.project)
        async with Client(parameters) as client:

            async def call(name, **arguments):
                return (await client.call_tool(name, arguments)).content[0].text

            await call("remember", text="We deploy with Nomad")
            sandbox.flush()  # a loaded machine can take longer than `remember` waits
            uri = (await call("remember", text="We deploy with Nomad")).split()[-1]
            assert (uri.startswith("viking://~/peers/"), server.read(uri)) == (True, "We deploy with Nomad")
            assert "We deploy with Nomad" in await call("read", uri=uri)
            assert theirs in await call("search", query="staging clusters")
            assert theirs in await call("list", uri="viking://~/memories")
            await call("forget", uri=theirs)

    server.write(theirs := "viking://~/memories/theirs.md", "Staging clusters need Helm")
    asyncio.run(use())
    assert server.files("**/theirs.md") == []


def request(id_, method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": id_, "method": method, "params": params}) + "\n"


def test_the_bridge_offers_the_servers_tools_behind_the_gate(server, proxy, driver, sandbox):
    uri, client = "viking://~/memories/a.md", {"name": "test", "version": "1"}
    lines = [
        request(1, "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client),
        '{"jsonrpc": "2.0", "method": "notifications/initialized"}\n',
        "not JSON\n",
        request(2, "tools/list"),
        request(3, "tools/call", name="write", arguments={"uri": uri, "content": f"A {KEY} <private>b</private>c"}),
    ]
    output = sandbox.run("mcp", "--proxy", stdin="".join(lines)).stdout
    answers = {answer["id"]: answer for answer in map(json.loads, output.splitlines())}
    assert answers.keys() == {1, None, 2, 3}
    assert "add_resource" in [tool["name"] for tool in answers[2]["result"]["tools"]]
    assert (server.read(uri)[:11], server.read(uri)[-3:], KEY.encode() in proxy.sent) == ("A [REDACTED", "] c", False)

    sandbox.configure(privacy={"rules": [{"folder": str(sandbox.project), "mode": "local-only"}]})
    sent, sink = len(proxy.sent), io.BytesIO()
    bridge.serve(sandbox.home, str(sandbox.project), io.BytesIO(lines[-1].encode()), sink)
    assert "nothing leaves" in json.loads(sink.getvalue())["error"]["message"]
    with pytest.raises(RemoraError, match="nothing leaves"):
        files.listing(driver.runtime, locate(sandbox.project), "viking://~/")
    assert len(proxy.sent) == sent


def test_the_bridge_stops_once_another_server_is_chosen(sandbox):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        sandbox.configure(backend={"url": f"{url}/old"})

        class Source(io.BytesIO):
            def readline(self, size):
                if not self.tell():
                    sandbox.configure(backend={"url": f"{url}/newer"})
                return super().readline(size)

        sink = io.BytesIO()
        bridge.serve(sandbox.home, str(sandbox.project), Source(request(1, "tools/list").encode()), sink)
    assert "/old is no longer the backend" in json.loads(sink.getvalue())["error"]["message"]
