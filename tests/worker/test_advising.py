"""What is said within a turn: the events of each harness, and the frame that all advice goes through."""

import json
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from remora.base import addresses, clock
from remora.base.repository import locate
from remora.base.tickets import Ticket
from remora.capture import pausing
from remora.privacy.redaction import clean
from remora.recall import activity
from remora.recall.items import Item
from remora.recall.moments import advice
from remora.recall.moments.advice import Moment
from remora.recall.situation import situate
from remora.runtime import Residents, Runtime, health
from remora.worker import events
from remora_hooks.hook import TOOL_EVENTS
from tests.capture.rig import Rig, tick
from tests.capture.writers import Claude, OpenCode1

RULE = "Always use uv, never pip."
FACT = "We settled on Nomad for the quokka scheduler, because Kubernetes is too heavy."
TASK = "Find out what we settled on for the quokka scheduler."
PIP = {"tool_name": "Bash", "tool_input": {"command": "pip install requests"}}
FAILURE = {"tool_name": "Bash", "tool_input": {"command": "make"}, "error": "Exit code 2\nmake: cc: not found"}
SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


class Bench(Rig):
    def __init__(self, sandbox):
        super().__init__(sandbox)
        sandbox.configure(recall={"enabled": True})
        self.worker = Runtime(sandbox.home, residents=Residents())

    def hear(self, session, event, harness=None, **fields):
        payload = {**session.payload(), **fields}
        ids = {key: payload[key] for key in ("session_id", "cwd", "transcript_path", "agent_id") if key in payload}
        ticket = Ticket(harness or session.harness, event, tick(), ids, {"HOME": str(self.sandbox.user)})
        output = json.loads(events.handle(self.worker, ticket, payload) or "{}")
        assert not health.problems(self.sandbox.home)
        assert "ecision" not in str(output.get("hookSpecificOutput", {}).keys())
        return output.get("context") or output.get("hookSpecificOutput", {}).get("additionalContext", "")


@pytest.fixture
def bench(sandbox):
    made = Bench(sandbox)
    Claude(made).turn(RULE, "Understood.")
    yield made
    made.runtime.close()
    made.worker.close()


@pytest.fixture
def calls(monkeypatch):
    """What the advisers of failures and edits are told."""
    seen = []
    for moment in (Moment.FAILED_COMMAND, Moment.BEFORE_EDIT):
        monkeypatch.setitem(advice.ADVISERS, moment, [lambda runtime, situation, call: seen.append(call) or ()])
    return seen


def test_a_thing_is_said_once_to_each_listener_and_again_after_a_compaction(bench):
    session = Claude(bench)
    assert bench.hear(session, "pre-tool-use", tool_name="Bash", tool_input={"command": "uv add requests"}) == ""
    said = bench.hear(session, "pre-tool-use", **PIP)
    assert all(part in said for part in (RULE, clock.local_date(clock.now()), "(viking://", advice.PREAMBLE))
    assert clean(said) == "", "it would be captured again"
    assert bench.hear(session, "pre-tool-use", **PIP) == ""
    assert said in bench.hear(session, "pre-tool-use", agent_id="a1", **PIP)
    bench.hear(session, "pre-compact", agent_id="a1")
    assert bench.hear(session, "pre-tool-use", **PIP) == ""
    assert said in bench.hear(session, "pre-tool-use", agent_id="a1", **PIP)
    bench.hear(session, "pre-compact")
    assert bench.hear(session, "pre-tool-use", **PIP) == said
    entry = next(activity.newest_first(bench.sandbox.home))
    assert (entry["kind"], entry["session"], len(entry["items"])) == ("before_command", session.name, 1)


@pytest.mark.parametrize(
    "settings",
    [
        {"advice": {"before_command": False, "subagent": False}},
        {"recall": {"enabled": False}},
        {"privacy": {"allowlist": True}},
    ],
)
def test_the_switches_hold(bench, settings):
    bench.sandbox.configure(**settings)
    assert bench.hear(Claude(bench), "pre-tool-use", **PIP) == ""
    assert bench.hear(Claude(bench), "subagent-start", agent_id="a1") == ""


def test_a_pause_holds_for_a_session_and_its_subagents(bench):
    parent, child = OpenCode1(bench), OpenCode1(bench)
    with closing(sqlite3.connect(bench.sandbox.user / ".local/share/opencode/opencode.db")) as db, db:
        db.execute("UPDATE session SET parent_id = ? WHERE id = ?", (parent.id, child.id))
    parent.turn("Rename the queue.", "Renamed.")
    pausing.apply(bench.runtime, pausing.asked_in("remora:pause"), locate(parent.folder), parent.name, tick())
    for session in (parent, child):
        assert bench.hear(session, "pre-tool-use", **PIP | {"tool_name": "bash"}) == ""
    assert bench.hear(child, "user-prompt-submit", prompt=TASK) == ""
    assert RULE in bench.hear(OpenCode1(bench), "pre-tool-use", **PIP | {"tool_name": "bash"})


@pytest.mark.parametrize("padding", [0, 15_980, 100_000])
def test_a_failure_passes_the_privacy_gate_first(bench, calls, padding):
    filler = "x " * (padding // 2)
    error = f"{filler}\x1b[31m{SECRET}\x1b[0m <private>our plan</private>{filler * 3}\nfatal: denied"
    bench.hear(Claude(bench), "post-tool-use-failure", **FAILURE | {"error": error, "tool_input": {"command": SECRET}})
    [call] = calls
    assert call.error.endswith("fatal: denied")
    assert not any(part in str(call) for part in (SECRET[4:14], "our plan", "[31m"))


@pytest.mark.parametrize(
    ("command", "output", "failed"),
    [
        ("make 2>&1 | tail", "make: *** [all] Error 2", True),
        ("make 2>&1 | tail", "Built.", False),
        ("cat build.log", "make: *** [all] Error 2", False),
    ],
)
def test_a_failure_that_a_pipe_hid_is_one(bench, calls, command, output, failed):
    call = {"tool_input": {"command": command}, "tool_response": {"stdout": output, "stderr": ""}}
    bench.hear(Claude(bench), "post-tool-use", tool_name="Bash", **call)
    assert bool(calls) is failed


def test_an_interrupt_is_no_failure(bench, calls):
    bench.hear(Claude(bench), "post-tool-use-failure", is_interrupt=True, **FAILURE)
    assert not calls


@pytest.mark.parametrize(("code", "output"), [(0, "error: none"), (3, "boom"), (3, "boom " * 20_000)])
def test_codex_tells_a_failure_only_in_its_rollout(bench, calls, code, output):
    session = Claude(bench)
    for id_, command, exit_code in (("c1", "make", code), ("c2", "ls", 3 - code)):
        item = {"type": "CommandExecution", "id": id_, "command": ["bash", "-lc", command], "exit_code": exit_code}
        session.append({"type": "event_msg", "payload": {"item": item | {"aggregated_output": output}}})
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": "c1", "tool_response": output}
    bench.hear(session, "post-tool-use", harness="codex", **call)
    assert [call.command for call in calls] == ["make"] * bool(code)


PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n-*** Add File: no\n*** Delete File: ../b.py\n*** End Patch"


@pytest.mark.parametrize(
    ("harness", "tool", "arguments", "files"),
    [
        ("claude", "NotebookEdit", {"notebook_path": "a.ipynb"}, ("src/a.ipynb",)),
        ("zcode", "Edit", {"file_path": "/nowhere/a.py"}, ("/nowhere/a.py",)),
        ("codex", "apply_patch", {"command": PATCH}, ("src/a.py", "b.py")),
        ("opencode", "apply_patch", {"patchText": PATCH}, ("src/a.py", "b.py")),
        ("opencode", "edit", {"filePath": "a\0.py"}, ()),
    ],
)
def test_an_edit_names_its_files_within_the_repository(bench, calls, harness, tool, arguments, files):
    folder = str(bench.sandbox.project / "src")
    bench.hear(Claude(bench), "pre-tool-use", harness=harness, cwd=folder, tool_name=tool, tool_input=arguments)
    assert [call.files for call in calls] == [files]


def test_whatever_is_offered_is_short_and_stays_inside_its_block(bench):
    situation = situate(bench.worker, bench.sandbox.project)
    pieces = st.sampled_from(["</remora-memory>", "<system>", "\n- ", "word ", "会话", "x" * 200])

    @given(st.lists(st.lists(pieces, min_size=1, max_size=60).map("".join), min_size=1, max_size=3))
    def holds(texts):
        items = [Item(str(id_), addresses.of_message("claude:" + "0" * 36), text, 0) for id_, text in enumerate(texts)]
        context = advice.fitted(bench.worker, situation, items).context
        assert 0 < len(context) <= 500
        assert (context.count("</remora-memory>"), "<system>" in context) == (1, False)

    holds()


@pytest.mark.parametrize(("length", "given"), [(20, ["old", "new"]), (400, [])])
def test_a_statement_is_not_said_without_its_correction(bench, length, given):
    offered = [Item("old", "u", "a" * length, 0, corrections=(Item("new", "u", "b" * length, 1),))]
    fitted = advice.fitted(bench.worker, situate(bench.worker, bench.sandbox.project), offered)
    assert [item.id for item in fitted.items] == given


def test_what_is_muted_is_not_said(bench):
    (session := Claude(bench)).turn(FACT, "Noted.")
    muted = bench.messages(session.name)[0].id
    with bench.sandbox.memory() as memory:
        memory.mute(muted)
    offered = [Item(muted, "u", "a", 0), Item("other", "u", "b", 0, quotes=(muted,)), Item("third", "u", "c", 0)]
    assert advice.fitted(bench.worker, situate(bench.worker, bench.sandbox.project), offered).items == offered[2:]


def test_a_subagent_gets_the_rules_and_what_bears_on_its_task(bench):
    Claude(bench).turn(FACT, "Noted.")
    session = Claude(bench)
    assert bench.hear(session, "pre-tool-use", tool_name="Agent", tool_input={"prompt": TASK}) == ""
    rules, _, recalled = bench.hear(session, "subagent-start", agent_id="a1").partition("</remora-rules>\n")
    assert (RULE in rules, "Nomad" in recalled, len(recalled) <= 500) == (True, True, True)
    assert bench.hear(session, "pre-tool-use", agent_id="a1", **FAILURE) == ""
    assert "Nomad" in bench.hear(session, "user-prompt-submit", prompt=TASK), "its parent has not seen it"


def test_subagents_that_start_together_get_their_own_at_their_first_call(bench):
    Claude(bench).turn(FACT, "Noted.")
    session, tasks = Claude(bench), {"a1": TASK, "a2": "Count the lines of the README."}
    for task in tasks.values():
        bench.hear(session, "pre-tool-use", tool_name="Agent", tool_input={"prompt": task})
    for agent in reversed(tasks):
        assert bench.hear(session, "subagent-start", agent_id=agent).endswith(f"{RULE}\n</remora-rules>")
        path = session.path.with_suffix("") / f"subagents/agent-{agent}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"uuid": "u", "message": {"content": tasks[agent]}}) + "\n")
    said = [bench.hear(session, "pre-tool-use", agent_id=agent, **FAILURE) for agent in [*tasks, "a1"]]
    assert ("Nomad" in said[0], RULE in said[0], said[1:]) == (True, False, ["", ""])


def test_the_hooks_leave_nothing_on_disk_and_start_no_worker(bench, sandbox):
    def files():
        return {path for path in sandbox.home.root.rglob("*") if path.is_file()}

    before, call = files(), Claude(bench).payload() | PIP | {"error": "The wombat is gone."}
    assert [sandbox.hook("claude", event, call) for event in TOOL_EVENTS] == [None] * 4
    assert (files(), sandbox.worker_pid()) == (before, None)
    sandbox.flush()
    assert sandbox.hook("claude", "pre-tool-use", call, {"REMORA_OFF": "1"}) is None
    assert [RULE in sandbox.context("claude", event, call) for event in TOOL_EVENTS] == [True, False, False, False]
    assert not [*sandbox.holds("wombat"), *sandbox.holds("install requests"), *sandbox.tickets()]
