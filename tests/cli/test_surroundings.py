"""The command in the locales, folders and pipes that users run it in."""

import json
import os
import subprocess

import pytest

from tests.support.sandbox import REMORA
from tests.support.transcripts import ClaudeSession

ASCII_ONLY = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def test_a_project_and_its_words_are_the_same_in_an_ascii_locale(sandbox):
    folder = sandbox.repository("商店") / "café"
    folder.mkdir()
    sandbox.run("add", "s1", "user", "The café opens at nine.", cwd=folder, env=ASCII_ONLY)
    ClaudeSession(sandbox, folder=folder).turn("The café closes at five.", "Noted.")
    sandbox.flush()
    hits = sandbox.json("search", "café", cwd=folder, env=ASCII_ONLY)
    assert {"The café opens at nine.", "The café closes at five."} <= {hit["content"] for hit in hits}
    assert [message["subfolder"] for message in sandbox.json("list", "s1", cwd=folder)] == ["café"]


def test_a_folder_whose_name_is_not_utf_8_is_a_project(sandbox):
    folder = sandbox.repository(os.fsdecode(b"caf\xe9"))
    sandbox.run("remember", "We deploy with Nomad.", cwd=folder)
    assert "Nomad" in sandbox.json("recall", "How do we deploy?", cwd=folder)["context"]
    assert sandbox.json("status", cwd=folder)["stored"]["notes"] == 1


def test_the_words_of_a_query_need_no_quotes(sandbox):
    sandbox.run("add", "s1", "user", "We deploy with Nomad.")
    assert len(sandbox.json("search", "clusters", "-", "Nomad", "-n", "1")) == 1


def test_a_dash_reads_the_text_from_stdin(sandbox):
    assert sandbox.json("remember", "-", stdin="\ufeff- one\n- two\n")["content"] == "- one\n- two"
    sandbox.run("add", "s1", "user", "-", stdin="-v is quiet")
    assert sandbox.turns("s1") == [{"role": "user", "text": "-v is quiet"}]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["remember", os.fsdecode(b"caf\xe9")], "not UTF-8"),
        (["remember", "- a list item"], "Put -- before text"),
        (["search", "--al", "x"], "Did you mean '--all-projects'?"),
        (["search", "--limt", "3", "x"], "'--limit'"),
        (["config", "set", "recall.max_token", "5"], "did you mean recall.max_tokens?"),
    ],
)
def test_a_slip_gets_one_line_with_the_fix(sandbox, arguments, cause):
    result = sandbox.run(*arguments, check=False)
    assert (result.returncode > 0, result.stderr.count("\n"), cause in result.stderr) == (True, 1, True)


def test_a_deleted_current_folder_is_named_as_the_cause(sandbox):
    (gone := sandbox.user / "gone").mkdir()
    script = ["sh", "-c", 'rmdir "$PWD" && exec "$0" status', REMORA]
    result = subprocess.run(script, cwd=gone, env=sandbox.env, capture_output=True, text=True)
    assert result.stderr.endswith("remora: the current folder no longer exists; change to another\n")


def test_a_project_is_forgotten_by_its_path(sandbox):
    sandbox.run("add", "s1", "user", "We deploy with Nomad.")
    assert "there is no project" in sandbox.run("forget", "--project", "acme/other", "--yes", check=False).stderr
    assert "s1" in sandbox.json("forget", "--project", sandbox.project, "--yes", cwd=sandbox.user)["erased"]


@pytest.mark.parametrize("encoding", ["gbk", "latin-1"])
def test_a_terminal_that_lacks_a_character_gets_its_escape(sandbox, encoding):
    text = "Café 商店 opens 🚀"
    with sandbox.memory() as memory:
        memory.add("s🚀", "user", text)

    def shown(*arguments):
        env = sandbox.env | {"PYTHONIOENCODING": encoding}
        return subprocess.check_output([REMORA, *arguments], cwd=sandbox.project, env=env).decode(encoding)

    assert text.encode(encoding, "backslashreplace").decode(encoding) in shown("list", "s🚀")
    assert r"s\U0001f680" in shown("sessions")
    assert json.loads(shown("list", "s🚀", "--json"))[0]["content"] == text
