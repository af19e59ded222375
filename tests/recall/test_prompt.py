import json
from datetime import datetime
from pathlib import Path

import pytest

from bench import labelled
from remora.base.repository import locate
from remora.notes import editing
from remora.recall import operations, search
from remora.recall.candidates import Candidate, Found, Hit
from remora.recall.injection import inject
from remora.recall.items import in_part
from remora.recall.moments import prompt as moment
from remora.recall.retrieval import gathering
from remora.recall.situation import situate
from remora.text import tokens

SAMPLES = Path(__file__).parents[1] / "samples"
FACT = "The staging database listens on port 6543 behind pgbouncer."


def floor(store, *, with_model, sets=("recall", "recall-tuning")):
    outcomes = []
    for project in [project for name in sets for project in labelled.read(SAMPLES / f"{name}.json")]:
        folder = store.sandbox.repository(project["name"])
        for session in project["sessions"]:
            for turn in labelled.messages(project, session):
                store.say(turn.pop("content"), folder=folder, session=f"{project['name']}/{session['id']}", **turn)
        if with_model:
            store.embed()
        for prompt in project["prompts"]:
            recalled = store.recall(prompt["text"], folder)
            passages = {item["id"]: item["content"] for item in recalled["items"]}
            outcomes.append(labelled.judge(project, prompt, passages, tokens.estimate(recalled["context"])))
    return labelled.summarise(outcomes)


def test_the_floor_with_the_model(store_with_model):
    helps, silent, mean_tokens = floor(store_with_model, with_model=True)
    assert helps >= 0.87
    assert silent >= 0.93
    assert mean_tokens <= 400


def test_the_floor_for_facts_of_one_line(store_with_model):
    helps, silent, _ = floor(store_with_model, with_model=True, sets=["recall-short"])
    assert helps >= 0.92
    assert silent >= 0.8


def test_the_floor_by_keyword(either):
    helps, silent, _ = floor(either, with_model=False)
    assert helps >= 0.66
    assert silent >= 0.9


@pytest.mark.parametrize("prompt", ["ok", "继续", "ok, commit it", "run the tests", "ありがとう", "", " \n", "?!"])
def test_a_prompt_with_no_topic_gets_nothing_though_it_was_said_before(either, prompt):
    either.say(prompt.strip() or "hm", "Done: the invoice exporter is rewritten, and all forty cases pass.")
    assert either.context(prompt) == ""


def test_a_store_of_one_fact_gives_it(either):
    either.say("We deploy with Nomad.")
    assert "Nomad" in either.context("how do we deploy?")


@pytest.mark.parametrize(
    ("fact", "prompt"),
    [
        ("We deploy with Nomad; the db password is swordfish.", "how do we deploy?"),
        ("We store sessions in Redis with a 30 minute TTL.", "How long do sessions last?"),
    ],
)
def test_a_fact_of_one_line_has_substance_enough(store_with_model, fact, prompt):
    store_with_model.say(fact, "Noted.")
    store_with_model.embed()
    assert fact[:20] in store_with_model.context(prompt)


def test_a_request_to_explain_is_not_taken_for_a_general_question(either):
    either.say("Pick a date library.", "I went with Luxon, because it handles time zones without a plugin.")
    assert "time zones" in either.context("explain luxon")


def test_the_newer_fact_comes_first_and_the_older_is_marked(either):
    either.say(FACT, on="2025-01-01T12:00:00Z")
    either.say("We moved the staging database to port 7000 after the outage in the spring.", on="2025-03-01T12:00:00Z")
    newer, older = either.context("Which port does the staging database listen on?").splitlines()[2:4]
    assert "7000" in newer
    assert "earlier" not in newer
    assert "6543" in older
    assert "earlier" in older


def test_the_end_of_a_long_reply_is_injected_without_the_rest(either):
    padding = "\n\n".join(f"Step {number} of the review found nothing of note in that module." for number in range(400))
    (_, reply) = either.say("Review everything.", f"{padding}\n\n{FACT}")
    context = either.context("Which port does the staging database listen on?")
    assert FACT in context
    assert f"viking://local/messages/{reply}" in context
    assert tokens.estimate(context) < 300


def test_the_request_after_a_long_paste_counts(either):
    either.say(FACT)
    paste = "\n".join(f"INFO tick {number}" for number in range(8000))
    assert FACT in either.context(f"{paste}\nWhich port does the staging database listen on?")


def test_a_standing_instruction_is_not_drowned_by_chatter(either):
    either.say("From now on, write each migration by hand and give it a rollback, whatever the generator offers.")
    for number in range(40):
        either.say(f"Migration {number} of the invoices applied.")
    assert "rollback" in either.context("write a migration for the invoices")


def test_a_much_discussed_topic_is_still_recalled(store_with_model):
    store_with_model.say(
        "From now on, write each migration by hand and give it a rollback, whatever the generator offers."
    )
    for column in ("currency", "due date", "tax rate", "discount", "status", "language", "reference", "payer"):
        reply = f"The migration adds the {column} column to the invoices table, and fills it in for existing rows."
        store_with_model.say(f"Write a migration that gives invoices a {column}.", reply)
    store_with_model.embed()
    context = store_with_model.context("write a migration for the invoices")
    assert "rollback" in context
    assert "existing rows" in context


def test_a_short_reply_comes_with_the_question_that_is_like_the_prompt(store_with_model):
    store_with_model.say("Which port does the staging database listen on?", "6543, behind pgbouncer, since Monday.")
    store_with_model.embed()
    assert "6543" in store_with_model.context("what's the port of the staging DB?")


@pytest.mark.parametrize(
    "prompt", ["预发数据库的端口是多少", "ステージングのデータベースのポートは？", "스테이징 데이터베이스 포트가 뭐야?"]
)
def test_a_prompt_in_cjk_finds_what_was_said_in_english(either, prompt):
    either.say(FACT)
    assert FACT in either.context(prompt)


def test_an_english_model_finds_what_was_said_in_chinese(store_with_model):
    store_with_model.say(
        "登录接口为什么总是超时", "数据库连接池太小，请求都在排队。我把连接池调大以后，登录就不再超时了。"
    )
    store_with_model.embed()
    assert "调大" in store_with_model.context("why did login requests time out?")


def test_a_general_question_gets_nothing_though_its_words_were_said(either):
    either.say(
        "Export is slow.", "It ran in one thread and held the lock. It now has a process of its own, and is quick."
    )
    assert either.context("what's the difference between a thread and a process?") == ""
    assert "quick" in either.context("does the export run in a thread or a process?")


def test_a_cited_file_that_is_gone_is_marked(either):
    cited = either.folder / "src" / "pool.py"
    cited.parent.mkdir()
    cited.touch()
    either.say("The pgbouncer limits are in src/pool.py, as on example.com/docs/limits.html.")
    assert "stale" not in either.context("pgbouncer limits")
    cited.unlink()
    assert "possibly stale: src/pool.py is gone" in either.context("pgbouncer limits")


def test_a_pending_note_is_found_but_not_injected(store):
    note = editing.add(store.runtime, editing.project_for(store.runtime, locate(store.folder)), FACT, pending=True)
    assert store.search("pgbouncer") == [note.id]
    assert store.context("Which port does the staging database listen on?") == ""


def test_a_backends_candidates_pass_the_same_gate(store, monkeypatch):
    def candidate(id_, text, uri="viking://local/messages/"):
        return Candidate(Hit(id_, uri + id_, "message", text, 10**12, None, "user", id_))

    offered = [candidate("fact", FACT), candidate("noise", "Lunch is at noon."), candidate("own", "Hm.", "viking://u/")]
    monkeypatch.setattr(gathering, "gather", lambda *_, **__: search._together(Found(), Found(offered)))
    items = store.recall("Which port does the staging database listen on?")["items"]
    assert [item["id"] for item in items] == ["fact", "own"]


def test_explain_shows_signals_that_add_up_and_reasons(sandbox):
    turns = [{"role": "user", "content": text, "id": text[:3]} for text in (FACT, "Port the parser to Rust.")]
    sandbox.run("ingest", "s", "--json", stdin=json.dumps(turns))
    taken, left = sandbox.json("recall", "Which port does the staging database listen on?", "--explain")["candidates"]
    assert (taken["id"], taken["taken"], left["taken"]) == ("The", True, False)
    assert sum(taken["evidence"].values()) == pytest.approx(taken["strength"], abs=0.01)
    assert sum(taken["signals"].values()) == pytest.approx(taken["score"], abs=0.01)
    assert "Por  left: too little speaks for it" in sandbox.run("recall", "staging database port", "--explain").stdout


def test_narration_is_given_only_for_its_substance(either):
    said = [
        ("user", "Uploads hang."),
        ("assistant", "Let me check the pgbouncer pool settings for the staging database."),
        (
            "assistant",
            "The staging pgbouncer pool holds only five connections, and uploads keep theirs. Let me raise it.",
        ),
        ("assistant", "Done."),
    ]
    for role, text in said:
        either.say(text, role=role, session="one")
    context = either.context("how big is the staging pgbouncer pool?")
    assert "five connections" in context
    assert "Let me" not in context


def test_a_prompt_and_its_reply_share_a_date_and_the_replys_address(either):
    _, reply = either.say("Put staging behind a pooler.", FACT, on=datetime(2025, 1, 1, 12).astimezone().isoformat())
    assert either.context("Which port does the staging database listen on?").splitlines()[2:4] == [
        "- [2025-01-01] User: Put staging behind a pooler.",
        f"  Agent: {FACT} (viking://local/messages/{reply})",
    ]


def test_a_topic_that_the_hand_off_touched_is_given_again_only_for_a_question(either):
    _, reply = either.say("Put staging behind a pooler.", FACT)

    def given(prompt):
        situation = situate(either.runtime, either.folder, "claude:new")
        situation.view.shown.add(in_part(reply))
        return inject(either.runtime, situation, prompt=prompt, starting=False).context

    assert given("point the tests at the staging database port") == ""
    assert FACT in given("which port does the staging database listen on?")


@pytest.mark.parametrize(
    ("prompt", "searched"),
    [("how do we release?", True), ("where is the config?", True), ("release it", False), ("did it build?", False)],
)
def test_an_everyday_word_is_a_topic_only_in_a_question_about_it(store, prompt, searched):
    explained = operations.explain(store.runtime, folder=str(store.folder), prompt=prompt)
    assert ("names no topic" not in explained["summary"]) == searched


def test_in_a_session_the_best_match_leads_however_old_and_the_latest_session_comes_next(store):
    store.say("The staging pgbouncer pool is capped at forty connections.", on="2025-01-01")
    store.say("The staging pgbouncer pool drains slowly at night, as the primary is vacuumed.", on="2025-02-01")
    store.say(
        "Alerts on the staging pgbouncer pool go to the pager, also at weekends and on bank holidays.", on="2025-03-01"
    )
    prompt = "is the staging pgbouncer pool capped at night?"

    def months(session):
        given = inject(store.runtime, situate(store.runtime, store.folder, session), prompt=prompt, starting=False)
        return [line[8:10] for line in given.context.splitlines() if line.startswith("- [")]

    assert months("claude:new") == ["01", "03", "02"]
    assert months(None)[:2] == ["01", "02"]


def test_a_prompt_that_was_captured_before_its_hook_is_not_taken_for_the_sessions_own_context(store_with_model):
    store, question = store_with_model, "Which port does the staging database listen on?"

    def likeness():
        store.embed()
        situation = situate(store.runtime, store.folder, "mine")
        return moment.decision_for(store.runtime, situation, question).ranking.gathered.own_likeness

    store.say(question, session="mine")
    assert likeness() == 0
    store.say("I will look.", role="assistant", session="mine")
    assert likeness() > 0.9


def test_a_long_reply_is_cut_around_the_passage_that_is_closest_in_meaning(store_with_model):
    def chores(area):
        return " ".join(f"The {area} page {n} has a tidier heading and a shorter caption." for n in range(12))

    cause = "Each PDF leaked a Chromium process, so memory grew until the kernel killed the container."
    more = "The leak is plugged, and the heap stays flat under load. Resident memory no longer climbs overnight."
    store_with_model.say("Tidy up.", "\n\n".join([chores("billing"), f"{cause} {more} " * 3, chores("profile")]))
    store_with_model.embed()
    assert "Chromium" in store_with_model.context("we run out of RAM again and get OOM crashes, why?")


def test_a_rescoring_stage_is_a_function_and_a_line(store, monkeypatch):
    def doubting(runtime, situation, ranking):
        for exchange in ranking.exchanges:
            exchange.match.adjust("doubt", -20)
        return ranking

    store.say(FACT)
    monkeypatch.setattr(moment, "RESCORE", (*moment.RESCORE, doubting))
    explained = operations.explain(store.runtime, folder=str(store.folder), prompt="staging database port")
    assert explained["context"] == ""
    assert explained["candidates"][0]["evidence"]["doubt"] == -20
    assert explained["candidates"][0]["strength"] < explained["bar"]
