"""What is Cursor's own. The conformance suite has the rest."""

import json
import random
from functools import partial

import pytest

from remora.base import clock, tickets
from remora.capture import importing
from remora.harnesses import base, cursor
from remora.harnesses.cursor import transcript, workspaces
from remora.harnesses.events import Kind, ToolKind
from remora.journal import actions, tombstones
from remora.worker.jobs import capture
from remora_installers import changes, probe
from remora_installers import cursor as installer
from remora_installers.program import Program
from tests.capture.rig import tick
from tests.capture.writers.cursor import Cursor
from tests.support.transcripts import ClaudeSession, sample_json, sample_lines


@pytest.fixture
def lag(rig, monkeypatch):
    """From then on a chat's tickets wait, for longer than a Stop would wait for its reply."""

    def begin(chat):
        monkeypatch.setattr(capture, "REPLY_WAIT_MILLISECONDS", 0)
        chat.fire = lambda event, **fields: rig.queue("cursor", event, chat.input(event, **fields))

    return begin


@pytest.fixture
def session(rig):
    return Cursor(rig)


@pytest.mark.parametrize("step", [1, 1000], ids=["line-by-line", "whole"])
def test_the_sample_gives_the_persons_words_and_the_agents_calls(rig, session, step):
    lines = sample_lines("cursor/chat.jsonl")
    session.path.parent.mkdir(parents=True)
    for end in range(step, len(lines) + step, step):
        session.path.write_bytes(b"".join(lines[:end]))
        tick()
        session.fire("session-end")
    said = rig.messages(session.name)
    assert [((each.metadata or {}).get("dialog", each.role), each.content) for each in said] == [
        ("user", "Why does @cart.py print </user_query> twice?"),
        ("assistant", "I will run the tests."),
        ("plan", "Print the tag once, and test it."),
        ("assistant", "It prints once."),
        ("assistant", "The tests pass."),
        ("user", "/ship 1.4"),
    ]
    assert [clock.to_iso(said[place].created_at)[:16] for place in (0, 2)] == ["2026-12-25T03:35", "2026-12-25T06:40"]
    done = [each for message in said for each in actions.of_message(rig.db, message.number)]
    assert [each.kind for each in done] == ["command", "read", "other", "edit", "edit"]
    assert done[-1].files == ("test_cart.py",)
    assert rig.unknown(session.name) == {}
    assert not rig.sandbox.holds("walrus")


@pytest.mark.parametrize("worker_lags", [False, True])
def test_a_pause_within_one_minute_takes_its_turns_and_no_other(rig, lag, session, worker_lags):
    if worker_lags:
        lag(session)
    session.turn("before", "kept")
    tombstones.black_out(rig.db, session.name, tick(), None, "paused")
    session.turn("walrus", "walrus")
    tombstones.end_blackout(rig.db, session.name, tick(), "paused")
    session.turn("after", "kept too")
    rig.work()
    importing.run(rig.runtime, ["cursor"])
    assert session.texts() == ["before", "kept", "after", "kept too"]


def test_a_turn_that_no_hook_dated_is_withheld_if_it_may_have_been_paused(rig, session):
    tombstones.black_out(rig.db, session.name, tick(), None, "paused")
    session.prompt("long before", tick() - 2 * transcript.MINUTE)
    session.turn("walrus", "walrus", hooked=False)
    tombstones.end_blackout(rig.db, session.name, tick(), "paused")
    session.reply("walrus again")
    importing.run(rig.runtime, ["cursor"])
    assert session.texts() == ["long before"]


@pytest.mark.parametrize("dated", [True, False])
def test_two_chats_that_say_the_same_at_once_both_keep_it(rig, dated):
    chats = {"Mend the cart.": Cursor(rig), "Mend the till.": Cursor(rig)}
    for opening, chat in chats.items():
        if not dated:
            chat.prompt = lambda text, at, chat=chat: chat.write("user", f"<user_query>{text}</user_query>")
        chat.turn(opening if dated else "Hello.", "Shall I?")
        chat.turn("yes", "Done.")
    assert [chat.texts()[1:] for chat in chats.values()] == [["Shall I?", "yes", "Done."]] * 2


def test_a_file_that_is_caught_while_it_is_written_again_loses_and_doubles_nothing(session, monkeypatch):
    monkeypatch.setattr(transcript, "REMEMBERED_TURNS", 2)
    for word in ("one", "two", "three"):
        session.turn(word, word.upper())
    whole = session.path.read_bytes()
    for content in (whole[: len(whole) // 2], whole):
        session.path.write_bytes(content)
        session.fire("session-end")
    session.turn("four", "FOUR")
    assert session.standing() == ["one", "ONE", "two", "TWO", "three", "THREE", "four", "FOUR"]


def test_a_stop_waits_for_its_turn(session):
    session.turn("one", "ONE")
    session.fire("user-prompt-submit", prompt="two")
    assert session.fire("stop").busy
    session.prompt("two")
    session.reply("TWO")
    assert not session.rig.work().busy
    assert session.texts() == ["one", "ONE", "two", "TWO"]


def test_a_folder_is_told_from_its_dashed_name_only_if_one_fits(rig):
    (dotted := rig.sandbox.user / "my.shop/web_app").mkdir(parents=True)
    project = Cursor(rig, dotted).project
    assert workspaces.folder_of(project) == str(dotted)
    (rig.sandbox.user / "my/shop-web/app").mkdir(parents=True)
    assert workspaces.folder_of(project) is None
    project.mkdir(parents=True)
    (project / ".workspace-trusted").write_text(json.dumps({"workspacePath": str(dotted)}))
    assert workspaces.folder_of(project) == str(dotted)


def test_a_subagent_is_no_session_and_the_editors_chat_has_no_command(session):
    session.turn("one", "ONE")
    (session.path.parent / "subagents").mkdir()
    (session.path.parent / "subagents/a1.jsonl").write_bytes(session.path.read_bytes())
    [past] = cursor.history({"HOME": str(session.user)})
    assert cursor.resumption(session.id, past.source).folder == str(session.folder)
    (session.user / ".cursor/chats/workspace" / session.id).rmdir()
    assert cursor.resumption(session.id, past.source) is None


def test_an_exit_code_makes_a_result_a_failure(rig):
    payload = sample_json("cursor/hooks/postToolUse.json") | {"workspace_roots": "/shop", "transcript_path": ""}
    event = cursor.parse(rig.ticket("cursor", "post-tool-use", payload), payload)
    assert (event.kind, event.tool) == (Kind.TOOL_FAILED, (ToolKind.COMMAND, "make check", (), "error: totals differ"))


def test_with_claude_codes_hooks_too_a_turn_is_answered_and_kept_once(rig, session):
    """As the command line sends it: with no transcript named, and from a folder that is not the project's."""
    sandbox, fact = rig.sandbox, "We deploy the billing service with Nomad, never with Kubernetes."
    sandbox.configure(recall={"enabled": True})
    ClaudeSession(sandbox).turn(fact, "Understood.")
    sandbox.flush()
    ids = {"conversation_id": session.id, "session_id": session.id, "workspace_roots": [str(sandbox.project)]}
    payload = sample_json("cursor/hooks/beforeSubmitPrompt.json") | ids | {"prompt": "How do we deploy billing?"}
    sandbox.project = sandbox.user / ".cursor"
    ours, claudes = (sandbox.hook(name, "user-prompt-submit", payload) for name in ("cursor", "claude"))
    assert (ours["additional_context"].count(fact), claudes) == (1, None)
    session.prompt(payload["prompt"])
    session.reply("With Nomad.")
    assert [sandbox.hook(name, "stop", payload) for name in ("cursor", "claude")] == [None, None]
    sandbox.flush()
    assert (session.texts(), rig.session(f"claude:{session.id}")) == ([payload["prompt"], "With Nomad."], None)
    assert not sandbox.holds("dev@example.com")


@pytest.mark.parametrize("before", [None, '{\r\n  "version": 1,\r\n  "hooks": {"stop": [{"command": "./mine"}]}\r\n}'])
def test_doctor_runs_the_hooks_and_an_uninstall_gives_the_file_back(sandbox, before):
    path = sandbox.user / ".cursor/hooks.json"
    path.parent.mkdir()
    if before:
        path.write_bytes(before.encode())
    changes.apply(changes.needed(installer.changes(Program.find(sandbox.home))))
    assert json.loads(path.read_bytes())["version"] == 1
    if before:
        [check] = probe.checks("cursor", sandbox.home, str(sandbox.project))
        assert check.state == "ok", check.detail
    changes.apply(changes.needed(installer.changes(None)))
    assert (path.read_bytes().decode() if path.exists() else None) == before
    assert not list(path.with_name("skills").iterdir())


def test_two_chats_that_open_alike_in_one_minute_both_keep_it_and_a_copy_adds_nothing(rig):
    chats = Cursor(rig), Cursor(rig)
    for chat in chats:
        chat.turn("Mend the cart.", "Shall I?")
        chat.turn("yes", "Done.")
    copy = chats[1].fork()
    copy.turn("And the till.", "Mended.")
    chats[1].path.write_bytes(b"\n" + chats[1].path.read_bytes())  # so that it is read from its start
    importing.run(rig.runtime, ["cursor"])
    assert [chat.texts() for chat in chats] == [["Mend the cart.", "Shall I?", "yes", "Done."]] * 2
    assert copy.texts() == ["And the till.", "Mended."]


@pytest.fixture
def one_minute(monkeypatch):
    """Every prompt has the date of the test's start, even if the clock passes into the next minute."""
    start, prompt = tick(), Cursor.prompt
    monkeypatch.setattr(transcript, "MINUTE", 2 * transcript.MINUTE)
    monkeypatch.setattr(Cursor, "prompt", lambda self, text, at=None: prompt(self, text, start))


@pytest.mark.parametrize("at_once", [True, False])
def test_an_import_tells_chats_that_open_alike_by_their_replies(rig, one_minute, at_once):
    chats = {"Shall I?": Cursor(rig), "It is mended.": Cursor(rig)}
    for reply, chat in chats.items():
        chat.turn("Mend the cart.", reply, hooked=False)
        if not at_once:
            importing.run(rig.runtime, ["cursor"])
    copy = chat.fork()
    copy.turn("And the till.", "Mended.", hooked=False)
    importing.run(rig.runtime, ["cursor"])
    chat.fire("session-end")  # which reads it again
    assert [chat.texts() for chat in chats.values()] == [["Mend the cart.", reply] for reply in chats]
    assert copy.texts() == ["And the till.", "Mended."]


def test_a_copy_adds_no_prompt_whose_reply_was_not_read_in_the_original(rig, session):
    session.ask("Mend the cart.")
    session.fire("session-end")
    session.reply("Mended.")
    copy = session.fork()
    copy.fire("session-end")
    assert (session.texts(), copy.texts()) == (["Mend the cart."], ["Mended."])


@pytest.mark.parametrize("copied", [["one"], ["one", "two"]])
def test_a_fork_within_the_minute_doubles_nothing_when_its_hook_is_read_late(rig, lag, session, one_minute, copied):
    for word in copied:
        session.turn(word, word.upper())
    fork = session.fork()
    lag(fork)
    fork.turn("three", "THREE")
    rig.work()
    assert fork.texts() == ["three", "THREE"]


@pytest.mark.parametrize(("turns", "lags_from"), [(2, 0), (4, 0), (4, 1), (4, 2)])
@pytest.mark.parametrize("last_has_stop", [True, False])
def test_chats_that_say_the_same_in_one_minute_keep_it_though_the_worker_lags(
    rig, lag, one_minute, turns, lags_from, last_has_stop
):
    first, second = Cursor(rig), Cursor(rig)
    for chat in (first, second):
        for turn in range(turns):
            if chat is second and turn == lags_from:
                lag(chat)
            if last_has_stop or turn < turns - 1:
                chat.turn("yes", "Done.")
            else:
                chat.ask("yes")
                chat.reply("Done.")
    rig.restart()
    assert [first.texts(), second.texts()] == [["yes", "Done."] * turns] * 2


def test_forks_that_go_on_alike_in_one_minute_keep_it_though_the_worker_lags(rig, lag, session, one_minute):
    session.write("user", "<timestamp>Monday, Jan 05, 2026, 09:00 AM (UTC)</timestamp>\n<user_query>one</user_query>")
    session.reply("ONE")
    session.fire("session-end")
    first, second = session.fork(), session.fork()
    for fork in (first, second):
        fork.fire("session-start")
        if fork is second:
            lag(fork)
        for _ in range(3):
            fork.turn("yes", "Done.")
    rig.restart()
    assert [first.texts(), second.texts()] == [["yes", "Done."] * 3] * 2


def test_the_sweep_leaves_a_chat_to_the_tickets_that_came_meanwhile(rig, lag, one_minute, monkeypatch):
    first, second = Cursor(rig), Cursor(rig)
    for _ in range(2):
        first.turn("yes", "Done.")
    lag(second)
    second.ask("yes")
    listed = tickets.waiting(rig.runtime.home)
    second.reply("Done.")
    second.fire("stop")
    second.turn("yes", "Done.")
    listings, waiting = iter([listed]), tickets.waiting
    monkeypatch.setattr(tickets, "waiting", lambda home: next(listings, None) or waiting(home))
    rig.work()
    rig.work()
    assert [first.texts(), second.texts()] == [["yes", "Done."] * 2] * 2


def test_a_paused_turn_of_a_fork_is_not_dated_by_the_next_ones_hook(rig, lag, session, one_minute):
    session.turn("one", "ONE")
    fork = session.fork()
    lag(fork)
    tombstones.black_out(rig.db, fork.name, tick(), None, "paused")
    fork.turn("walrus", "walrus")
    tombstones.end_blackout(rig.db, fork.name, tick(), "paused")
    fork.turn("after", "AFTER")
    rig.work()
    assert (session.texts(), "walrus" in fork.texts()) == (["one", "ONE"], False)


def test_a_turn_that_waits_for_hooks_which_do_not_come_is_swept_up(rig, lag, session, one_minute):
    lag(session)
    session.turn("one", "ONE")
    session.turn("two", "TWO", hooked=False)
    rig.restart()
    assert session.texts() == ["one", "ONE", "two", "TWO"]


def test_a_fork_doubles_nothing_when_its_copy_fills_a_reading(rig, lag, session, one_minute, monkeypatch):
    monkeypatch.setattr(base, "READING_ITEMS", 2)
    session.turn("one", "ONE")
    fork = session.fork()
    lag(fork)
    fork.turn("two", "TWO")
    rig.work()
    assert fork.texts() == ["two", "TWO"]


@pytest.mark.parametrize("seed", range(20))
def test_chats_and_forks_hold_their_own_turns_whenever_the_worker_runs(rig, lag, one_minute, seed):
    dice, said = random.Random(seed), {}
    for _ in range(12):
        chat = dice.choice([None, *said])
        if chat is None or dice.random() < 0.2:
            rig.restart()  # what is forked has been read
            chat = chat.fork() if chat else Cursor(rig)
            lag(chat)
        prompt, reply = dice.choice([("yes", "Done."), ("yes", "Done."), ("yes", "Mended."), ("go on", "Done.")])
        said.setdefault(chat, []).extend([prompt, reply])
        steps = [partial(chat.fire, "user-prompt-submit"), partial(chat.prompt, prompt), partial(chat.reply, reply)]
        for step in steps + [partial(chat.fire, "stop")] * (dice.random() < 0.8):
            step()
            if dice.random() < 0.2:
                rig.work()
    rig.restart()
    assert [chat.texts() for chat in said] == list(said.values())
