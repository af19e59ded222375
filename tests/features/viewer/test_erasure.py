import socket

import pytest
from playwright.sync_api import expect

from remora.notes import shared
from tests.features.viewer.serving import button
from tests.support.machines import Machine, files_with
from tests.support.sandbox import wait_until


def test_a_session_is_erased_only_by_a_typed_word_and_only_as_it_was_shown(project):
    page = project.open("session", session=(session := project.say("Keep this.")))
    for opener in (button(page, "Forget").last, button(page, "Forget").first):
        page.keyboard.press("Escape")
        opener.focus()
        for _ in range(5):
            page.keyboard.down("Enter")
            expect(page.locator("dialog")).to_be_visible()
        page.keyboard.up("Enter")
    expect(button(page, "Erase")).to_be_disabled()
    project.say("Said meanwhile.")
    page.locator("dialog input").fill("erase")
    button(page, "Erase").click()
    expect(page.locator("#toast")).to_contain_text("has changed")
    assert len(project.memory.messages(session)) == 2

    page.reload()
    button(page, "Forget").first.click()
    page.locator("dialog input").fill("Erase")
    button(page, "Erase").click()
    expect(page.locator("main")).to_contain_text("No conversation yet")
    assert project.memory.sessions() == []


@pytest.mark.needs("backends", "sync")
def test_an_erasure_reaches_the_database_the_sync_folder_and_the_other_machine(project_apart, sandbox):
    pytest.importorskip("libsql")
    from tests.features.backends.members.libsql_file import Libsql

    project, database, folder = project_apart, Libsql(sandbox.root / "shared.db"), sandbox.root / "synced"
    folder.mkdir()
    sandbox.configure(backend=database.settings(), sync={"folder": str(folder), "interval_seconds": 1})
    session = project.say("The zqsecret launch is in May.", "This stays.")
    project.note("The zqsecret budget is small.")
    sandbox.flush()
    other = Machine(sandbox.root / "other", project.folder, folder)

    def on_the_other_machine():
        other.sync()
        return sorted(
            text for (text,) in other.db.execute("SELECT content FROM messages UNION SELECT content FROM notes")
        )

    wait_until(lambda: len(on_the_other_machine()) == 3, 60)
    assert (len(database.messages(session)), len(database.notes())) == (2, 1)
    for name, parameters in [("session", {"session": session}), ("notes", {})]:
        page = project.open(name, **parameters)
        button(page.locator("article").first, "Forget").click()
        button(page, "Erase").click()
        expect(page.locator("main")).not_to_contain_text("zqsecret")
    # With no flush: the page's erasure is enough to set the worker going.
    wait_until(lambda: (database.messages(session), database.notes()) == (["This stays."], []), 60)
    wait_until(lambda: on_the_other_machine() == ["This stays."], 60)
    sandbox.flush()
    other.runtime.close()
    assert files_with(folder, "zqsecret") + files_with(other.home.root, "zqsecret") + sandbox.holds("zqsecret") == []
    assert b"zqsecret" not in database.file.read_bytes()


@pytest.mark.needs("backends")
def test_where_erased_text_may_be_left_is_told_until_that_is_closed(project_apart, sandbox):
    project_apart.note("The budget is small.")
    (sandbox.home.folder("backups") / "reset.zip").touch()
    page = project_apart.open("notes")
    toast = page.locator("#toast")
    page.evaluate("() => { const wait = setTimeout; window.setTimeout = (then) => wait(then, 0) }")
    with socket.socket() as absent_server:
        absent_server.bind(("127.0.0.1", 0))
        sandbox.configure(backend={"url": f"http://127.0.0.1:{absent_server.getsockname()[1]}"})
        button(page, "Forget").click()
        button(page, "Erase").click()
        expect(page.locator("article")).to_have_count(0)
        expect(toast).to_contain_text("memory_diff.json")
        expect(toast).to_contain_text("Earlier copies in")
        button(toast, "Close").click()
        expect(toast).to_be_empty()
        sandbox.configure(backend={"url": ""})


def test_the_repository_notes_that_are_left_are_those_of_the_project_on_screen(project):
    project.note("The budget is small.")
    (folder := project.folder / shared.FOLDER).mkdir(parents=True)
    page = project.open("notes")
    button(page, "Forget").click()
    button(page, "Erase").click()
    expect(page.locator("#toast")).to_contain_text(f"notes in {folder} were left")
