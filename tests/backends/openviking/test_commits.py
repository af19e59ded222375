"""When sessions are committed, and what becomes of the server's task."""

from remora import clock
from remora.backends import overview, registry
from remora.backends.openviking import commit_log, names, rebuilding
from remora.backends.openviking.client import Client, Reply
from remora.journal import cursors
from remora.journal.cursors import Cursor
from tests.support.sandbox import wait_until


def signal(driver, session, **times):
    cursors.save(driver.runtime.db, Cursor(session, session.partition(":")[0], "/", {}, **times))
    driver.deliver()


def commits(server, session):
    return server.http.get(f"/sessions/{names.session(session)}").json()["result"]["commit_count"]


def counts(driver):
    return commit_log.counts(driver.runtime.db, registry.name(driver.runtime.settings.backend))


def test_each_harness_commits_on_its_own_signals(server, proxy, driver):
    for turn in (1, 2):
        for session in ("zcode:a", "claude:a"):
            driver.say(session, "a prompt", "a reply")
            signal(driver, session, stopped_at=clock.now())
        assert (commits(server, "zcode:a"), commits(server, "claude:a")) == (turn, 0)
    signal(driver, "claude:a", compacted_at=clock.now())
    driver.say("claude:a", "after compaction")
    driver.deliver()
    assert commits(server, "claude:a") == 1
    signal(driver, "claude:a", ended_at=clock.now())
    signal(driver, "claude:a", ended_at=clock.now())
    assert (commits(server, "claude:a"), counts(driver)["total"]) == (2, 4)


def test_the_threshold_the_interval_and_idleness(server, proxy, driver):
    driver.choose(commit_tokens=200, commit_interval_seconds=3600)
    driver.say("quiet", "little")
    for _ in range(2):
        driver.say("busy", "many words " * 200)
        resting = driver.work()
    assert (commits(server, "quiet"), commits(server, "busy"), resting.stay) == (0, 1, True)
    driver.choose(commit_idle_seconds=0.5, commit_interval_seconds=0)
    wait_until(lambda: driver.work() and commits(server, "quiet") == 1)
    assert commits(server, "busy") == 2


def test_a_failed_extraction_shows_and_is_retried_though_its_commits_reply_was_lost(server, proxy, driver, sandbox):
    driver.choose(commit_idle_seconds=0)
    said = [f"UNREADABLE-{server.key[-12:].encode().hex()}", "a reply"]
    fault = proxy.strike("{}", "after")  # the body of a commit
    driver.say("s", *said)
    wait_until(lambda: not driver.flush() and counts(driver)["failed"], 60)
    assert fault.struck.is_set()
    (shown,) = sandbox.json("status")["backend"]["failed_extractions"]
    assert "the scripted model cannot read this" in shown
    overview.resolve_failures(driver.runtime.db, registry.name(driver.runtime.settings.backend), retry=True)
    wait_until(lambda: not driver.flush() and not counts(driver)["running"], 60)
    assert counts(driver) == {"total": 2, "last_24_hours": 2, "running": 0, "failed": 0}
    assert server.messages("s") == said


def test_a_session_that_always_fails_holds_up_no_other_commit(server, proxy, driver, monkeypatch):
    send = Client.send

    def failing(self, method, path, body=None, **options):
        if "bone" in str(body) or path.endswith("rm-uncommittable/commit"):
            return Reply(500, {}, b"")
        return send(self, method, path, body, **options)

    monkeypatch.setattr(Client, "send", failing)
    driver.choose(commit_idle_seconds=0)
    driver.say("stalled", "first", "bone", "last")
    driver.say("uncommittable", "second")
    driver.say("other", "third")
    for _ in range(4):
        driver.job.not_before = 0
        driver.work()
    assert (server.messages("stalled"), commits(server, "stalled"), commits(server, "other")) == (["first"], 0, 1)
    monkeypatch.setattr(Client, "send", send)
    driver.deliver()
    assert (server.messages("stalled"), commits(server, "stalled")) == (["first", "bone", "last"], 1)


def test_erasure_reverts_a_memory_that_the_session_updated(server, proxy, driver):
    server.write(profile := "viking://~/memories/profile.md", "Works as a baker.")
    driver.choose(commit_idle_seconds=0)
    (said,) = driver.say("s", "I am a spy by trade.")
    wait_until(lambda: not driver.flush() and not counts(driver)["running"], 90)
    assert "spy" in server.read(profile)
    driver.forget(said)
    driver.deliver()
    raw = server.http.get("/content/read", params={"uri": profile, "raw": True}).raise_for_status().text
    assert (server.read(profile), "spy" in raw) == ("Works as a baker.", False)


def test_undoing_a_merge_brings_back_what_it_deleted(server, proxy, driver):
    old, merged = (f"viking://~/memories/entities/tool/{name}.md" for name in ("old", "merged"))
    server.write(merged, "Nomad and Consul")
    operations = {
        "adds": [{"uri": merged, "after": "Nomad and Consul"}],
        "deletes": [{"uri": old, "deleted_content": "Nomad"}],
    }
    with registry.opened(driver.runtime) as backend:
        rebuilding._undo(backend.client, operations)
    assert [server.read(uri) for uri in server.files("**/tool/*.md")] == ["Nomad"]
