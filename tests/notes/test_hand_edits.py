import re
import sqlite3
from contextlib import closing

import pytest

from remora.admin import diagnostics
from remora.base.repository import locate
from remora.journal import notes
from remora.notes import editing, workspace
from remora.recall.injection import inject
from remora.recall.situation import situate
from remora.runtime import Residents, Runtime, health

FILE = "---\ntags: [db, ops]\nimportance: 0.8\n---\nThe café's port is 6543.\nAsk Zoë.\n"
QUESTION = "Which port does the staging database listen on?"


def read(runtime, raw, name="mine.md"):
    (runtime.home.folder("memories") / name).write_bytes(raw)
    workspace.refresh(runtime)
    return notes.at_path(runtime.db, f"memories/{name}")


@pytest.fixture(params=["worker", "no worker"])
def prompt(request, sandbox):
    residents = Residents() if request.param == "worker" else None

    def ask():
        with Runtime(sandbox.home, writable=bool(residents), residents=residents) as runtime:
            return inject(runtime, situate(runtime, sandbox.project), prompt=QUESTION, starting=False).context

    return ask


def test_an_added_edited_moved_or_deleted_file_takes_effect_by_the_next_prompt(sandbox, prompt):
    assert prompt() == ""
    file = sandbox.home.root / "memories/new/deep/db.md"
    file.parent.mkdir(parents=True)
    file.write_text("The staging database listens on port 6543.")
    assert "6543" in prompt()
    file.write_text("The staging database listens on port 7777.")
    assert ("7777" in (context := prompt()), "6543" in context) == (True, False)
    moved = file.parent.rename(sandbox.home.root / "memories/moved") / "db.md"
    (address,) = re.findall(r"viking://[^)]+", prompt())
    with sandbox.memory() as memory:
        assert memory.notes.get(address).uri.endswith("memories/moved/db.md")
    moved.unlink()
    assert prompt() == ""


def test_the_target_of_a_link_is_followed(sandbox, prompt):
    target = sandbox.user / "dotfiles.md"
    (sandbox.home.folder("memories") / "db.md").symlink_to(target)
    target.write_text("The staging database listens on port 1111.")
    assert "1111" in prompt()
    target.write_text("The staging database listens on port 2222.")
    assert "2222" in prompt()


def test_while_the_journal_is_locked_an_outdated_note_is_withheld(sandbox, prompt):
    file = sandbox.home.folder("memories") / "db.md"
    file.write_text("The staging database listens on port 6543.")
    assert "6543" in prompt()
    with closing(sqlite3.connect(sandbox.home.journal)) as other:
        other.execute("BEGIN IMMEDIATE")
        file.write_text("The staging database listens on port 7777.")
        assert prompt() == ""
    assert "7777" in prompt()


@pytest.mark.parametrize(
    "raw",
    [
        FILE.encode(),
        FILE.replace("\n", "\r\n").encode("utf-8-sig"),
        FILE.replace("\n", "\r").encode(),
        FILE.encode("utf-16"),
        f"\n\n{FILE}\n\n".encode(),
        FILE.replace("tags: [db, ops]", "Tags: DB, ops").replace("0.8", '"0,8"').encode(),
        FILE.replace("[db, ops]", "#db #ops").encode(),
        FILE.replace("[db, ops]", '"#db #ops"').encode(),
        FILE.replace("[db, ops]", "#two of them\n  - db\n  - ops").encode(),
        FILE.replace("---\n", "---\u00a0\n").encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(runtime, raw):
    note = read(runtime, raw)
    assert (note.content, note.tags, note.importance) == ("The café's port is 6543.\nAsk Zoë.", ["db", "ops"], 0.8)
    assert workspace.problems(runtime) == []


@pytest.mark.parametrize(
    ("front_matter", "cause"),
    [
        ("tags: [a\nx: y\n---", "not valid YAML near line 3"),
        ("tags: a", "no closing"),
        ("importance: 7\n---", "importance must be a number from 0 to 1"),
        ("a: &a [1]\nb: *a\n---", "alias"),
        ("a: " + "[" * 100 + "]" * 100 + "\n---", "nested"),
    ],
    ids=["syntax", "unclosed", "value", "alias", "deep"],
)
def test_broken_front_matter_is_named_until_it_is_mended_and_the_text_is_used(sandbox, runtime, front_matter, cause):
    assert "The text." in read(runtime, f"---\n{front_matter}\nThe text.".encode()).content
    notice = health.notice(runtime.home)
    assert cause in notice
    assert "memories/mine.md" in notice
    (runtime.home.root / "memories/mine.md").write_text("The text.")
    assert diagnostics.status(runtime, locate(sandbox.project))["problems"] == []


@pytest.mark.parametrize(
    ("raw", "cause"), [("café".encode("latin-1"), "not UTF-8"), (b"x" * 2**21, "1 MiB")], ids=["latin", "huge"]
)
def test_a_file_that_cannot_be_read_is_named_and_spoils_no_other(runtime, raw, cause):
    assert read(runtime, raw) is None
    assert read(runtime, b"Fine.", "other.md").content == "Fine."
    assert [cause in problem for problem in workspace.problems(runtime)] == [True]


def test_breaking_the_front_matter_does_not_approve_a_note(runtime):
    editing.write(runtime, "memories/mine.md", "Text.", pending=True)
    assert read(runtime, b"---\npending: [\n---\nText.").pending


def test_a_moved_file_keeps_its_id_and_a_copy_gets_its_own(runtime, project):
    note = editing.add(runtime, project, "Text.")
    raw = (runtime.home.root / note.path).read_bytes()
    assert read(runtime, raw, "copy.md").id != note.id
    (runtime.home.root / note.path).unlink()
    assert read(runtime, raw, "moved.md").id == note.id


def test_files_that_swap_names_keep_their_ids(runtime):
    a, b = (editing.write(runtime, f"memories/{name}.md", name) for name in "ab")
    first, second, spare = (runtime.home.root / f"memories/{name}.md" for name in "abc")
    first.rename(spare), second.rename(first), spare.rename(second)
    workspace.refresh(runtime)
    assert {(note.id, note.path) for note in workspace.current(runtime, "p")} == {(a.id, b.path), (b.id, a.path)}


def test_names_stay_as_typed_also_when_the_file_is_written_again(runtime):
    note = read(runtime, b"---\ntype: Preferences\ntags: [3.10, no, 010]\nweight: .nan\n---\nTabs.")
    assert (note.type, note.tags) == ("preference", ["3.10", "no", "010"])
    assert editing.edit(runtime, note.id, verified=True).tags == ["3.10", "no", "010"]
    assert runtime.db.execute("SELECT json_valid(attributes) FROM notes").fetchone()[0]
