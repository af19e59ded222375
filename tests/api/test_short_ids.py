"""Short ids are shown, unique prefixes are taken, and nothing is erased on a guess."""

import re
import uuid

import pytest
from hypothesis import given
from hypothesis import strategies as st

from remora import RemoraError
from remora.api import addressing, browsing, pauses
from remora.api.caller import Caller
from remora.base import ids
from remora.journal import prefixes
from remora.recall import operations

ONE, TWIN = "claude:3fa85f64-5717-4562-b3fc-2c963f66afa6", "claude:3fa85f64-9999-4562-b3fc-2c963f66afa6"
SESSION = "claude:0bfcbc27-ebe4-45ec-9318-88c7fee208fa"
TURN = "codex:019a3f2b-7c41-7d02-8a55-0123456789ab"


@pytest.fixture
def memory(sandbox, monkeypatch):
    monkeypatch.setattr("remora.worker.client.WorkerClient.wake", lambda self: None)
    with sandbox.memory() as memory:
        yield memory


@pytest.fixture
def caller(sandbox):
    with (caller := Caller(sandbox.project, sandbox.home.root)).runtime:
        yield caller


def store(memory, *names, session=SESSION):
    memory.ingest(session, [{"id": name, "role": "user", "content": f"Text of {name}."} for name in names])


def stored(memory):
    return [message.id for message in memory.messages(SESSION)]


@pytest.mark.parametrize(
    ("whole", "short"),
    [
        (ONE, "claude:3fa85f64"),
        (f"{TURN}:assistant:0", "codex:019a3f2b-7c41:assistant:0"),
        ("zcode:turn_3fa85f64-5717-4562-b3fc-2c963f66afa6:user:0", "zcode:turn_3fa85f64:user:0"),
        ("opencode:msg_b7a1c09e2001Xk3PqR8sT2vWyZ", "opencode:msg_b7a1c09e2001X"),
        ("cursor:0123456789abcdef01234567", "cursor:0123456789abc"),
        ("pi:1767200000123-a1b2c3d4", "pi:1767200000123"),
        ("chat:the-meeting-about-the-billing-service", "chat:the-meeting-about-the-billing-service"),
    ],
)
def test_the_short_form_reads_and_erases_the_same_message(memory, caller, whole, short):
    store(memory, whole, "other")
    address = caller.short(f"viking://local/messages/{whole}")
    assert (caller.short(whole), address) == (short, f"viking://local/messages/{short}")
    assert memory.read(short) == memory.read(address) == memory.read(whole)
    assert memory.forget(address) == [whole]
    assert stored(memory) == ["other"]


@given(st.uuids(), st.uuids(), st.sampled_from(["", ":user:1", ":user:10"]), st.sampled_from(["", ":user:1"]))
def test_a_whole_id_abbreviates_no_other(first, second, ending, other_ending):
    one = f"codex:{first}{ending}"
    assert all(ids.abbreviates(form, one) for form in ids.short_forms(one))
    for other in (f"codex:{first}{other_ending}", f"codex:{second}{other_ending}"):
        assert ids.abbreviates(other, one) == (other == one)


def test_an_ambiguous_prefix_lists_its_candidates_and_an_exact_id_wins(memory, caller):
    store(memory, ONE, TWIN, "m1", "m10")
    assert caller.short(ONE) == "claude:3fa85f64-5717"
    for act in (memory.read, memory.forget, memory.mute):
        with pytest.raises(RemoraError, match="claude:3fa85f64-5717, claude:3fa85f64-9999"):
            act("claude:3fa85f64")
    assert "Text of m1." in memory.read("m1")
    store(memory, "claude:3fa85f64-5717")
    assert caller.short(ONE) == "claude:3fa85f64-5717-4562"


@pytest.mark.parametrize(
    ("held", "meant"), [("m10", "m1"), (f"{TURN}:user:10", f"{TURN}:user:1"), (f"{TURN}:user:0", TURN), (ONE, ONE[:12])]
)
def test_a_bare_prefix_reads_but_does_not_erase(sandbox, memory, held, meant):
    store(memory, held)
    assert f"Text of {held}." in memory.read(meant)
    with pytest.raises(RemoraError, match=f"if you mean {held}"):
        memory.forget(meant)
    assert stored(memory) == [held]


def test_an_erased_id_does_not_pass_to_its_neighbour(memory):
    store(memory, ONE, "m1", "m10")
    memory.forget("claude:3fa85f64", "m1")
    store(memory, TWIN)
    for act in (memory.read, memory.forget):
        for name in ("claude:3fa85f64", "m1"):
            with pytest.raises(RemoraError):
                act(name)
    assert stored(memory) == ["m10", TWIN]


def test_a_prefix_does_not_reach_what_another_project_keeps_to_itself(sandbox, memory):
    private = sandbox.repository("private")
    sandbox.configure(privacy={"rules": [{"folder": str(private), "mode": "local-only"}]})
    with sandbox.memory(private) as theirs:
        store(theirs, TWIN, session="theirs")
    with pytest.raises(RemoraError, match="only a part"):
        memory.forget("claude:3fa85f64")
    with (agent := Caller(sandbox.project, sandbox.home.root, confined=True)).runtime:
        for name in ("claude:3fa85f64", "thei"):
            with pytest.raises(RemoraError, match="there is no message"):
                addressing.read(agent, name)
        store(memory, ONE)
        assert ONE in addressing.read(agent, "claude:3fa85f64")
        with pytest.raises(RemoraError) as refusal:
            addressing.forget(agent, ["claude:3fa85f64"])
    assert "9999" not in str(refusal.value)


def test_sessions_notes_summaries_and_rules_take_prefixes(memory, caller):
    store(memory, ONE, *(f"m{number}" for number in range(40)))
    memory.add("claude:0bfcbc27", "user", "This joins the session.")
    memory.add("claude:0bf", "user", "This starts one.")
    assert {session.id: session.messages for session in memory.sessions()} == {SESSION: 42, "claude:0bf": 1}
    assert memory.messages("claude:0bfc", 0)[0].id == ONE
    assert browsing.conversation(caller, "claude:0bfc")["session"]["id"] == SESSION
    note = memory.remember("We deploy with Nomad.", links="claude:3f")
    assert memory.notes.verify(note.id[:7]).links == [ONE]
    with pytest.raises(RemoraError, match="only a part"):
        memory.notes.edit(note.id[:7], "Something else.")
    memory.summarize("claude:0bfc")
    root = memory.roots("claude:0bfc")[0]
    assert memory.read(root.uri[:-4]) == memory.read(root.id[:-4]) == memory.read(root.uri)
    rule = memory.rules.add("Never push to main.")
    assert [dropped.id for dropped in memory.rules.drop(rule.id[:3])] == [rule.id]
    pauses.set_paused(caller, True, session="claude:0bfcbc27", only_learning=False)
    assert [scope for (scope,) in caller.runtime.db.execute("SELECT scope FROM blackouts")] == [SESSION]


def test_injected_text_has_the_short_address_and_its_items_the_whole(sandbox, memory, caller):
    memory.ingest(SESSION, {"id": ONE, "role": "user", "content": "The staging database listens on port 5433."})
    prompt = "Which port does the staging database listen on?"
    recalled = operations.recall(caller.runtime, folder=str(sandbox.project), prompt=prompt)
    assert re.findall(r"viking://[^)]+", recalled["context"]) == ["viking://local/messages/claude:3fa85f64"]
    assert recalled["items"][0]["uri"] == f"viking://local/messages/{ONE}"
    assert ONE in memory.read("claude:3f")


def test_an_injected_note_goes_by_its_id(sandbox, memory, caller):
    note = memory.remember("The staging database listens on port 5433.")
    prompt = "Which port does the staging database listen on?"
    recalled = operations.recall(caller.runtime, folder=str(sandbox.project), prompt=prompt)
    (address,) = re.findall(r"viking://[^)]+", recalled["context"])
    assert (address, recalled["items"][0]["uri"]) == (f"viking://local/notes/{note.id}", note.uri)
    assert memory.read(address) == memory.read(address[:-5]) == memory.read(note.uri)
    assert memory.notes.verify(address).id == note.id
    assert memory.forget(address) == [note.id]


def test_a_pause_takes_a_sessions_address(memory, caller):
    store(memory, ONE)
    pauses.set_paused(caller, True, session="viking://local/sessions/claude:0bfcbc27", only_learning=False)
    assert [scope for (scope,) in caller.runtime.db.execute("SELECT scope FROM blackouts")] == [SESSION]


def test_a_lookup_scans_no_table(memory, caller):
    store(memory, ONE)
    db, statements = caller.runtime.db, []
    db.set_trace_callback(statements.append)
    prefixes.shortest(db, ONE)
    caller.whole(f"claude:{uuid.UUID(int=1)}"[:20], prefixes.KINDS)
    db.set_trace_callback(None)
    steps = [row[-1] for statement in statements for row in db.execute(f"EXPLAIN QUERY PLAN {statement}")]
    assert len(steps) > 10
    assert [step for step in steps if not step.startswith(("SEARCH", "CORRELATED"))] == []
