"""Fuzz targets for the parsers of plain text, with their seeds."""

import contextlib
import io
import json
from datetime import date

from remora.base.repository import git_config, locate, names, reftable, remotes, ssh_config
from remora.notes import markdown, shared_format
from remora.recall import query
from remora.rules import detection, meaning
from remora.text import causes, dates, failures, globs, outcomes, recurring, steps, timestamps, wrappers
from tests.fuzz.scratch import FOLDER
from tests.support.transcripts import SAMPLES


def text_of(data):
    return data[4:].decode("utf-8", "replace")


def prompt(data):
    """Whatever a person types or pastes."""
    text = text_of(data)
    assert len(wrappers.strip(text)) <= len(text)
    opening = recurring.sentences(text[: len(text) // 2])
    peers = [recurring.Peer(f"s{number}", opening, identical=False, earlier=True) for number in range(3)]
    recurring.left_out(text, recurring.strip(text, peers))
    query.analyse(text)
    dates.find(text, date(2024, 2, 29))
    detection.requests(text)
    for statement in detection.statements(text):
        meaning.of(statement.text)
    with contextlib.suppress(ValueError):
        assert abs(timestamps.bound(text[:60], end=len(data) % 2)) < 2**62


def tool_call(data):
    """A command, and after a blank line its output."""
    command, _, output = text_of(data).partition("\n\n")
    read = steps.read(command)
    assert isinstance(read.folder, str)
    assert all(isinstance(step.checks or step.sets_up or read.only_looks, bool) for step in read.work)
    excerpt = failures.excerpt(failures.plain(output))
    assert len(excerpt) <= failures.EXCERPT_CHARACTERS
    causes.of(excerpt)
    outcomes.may_hide_failure(command)
    outcomes.states_failure(output)
    outcomes.commits(command, output)
    outcomes.branch(command, output, worked=True)


def note(data):
    """A note is refused in words, or reads the same once it has been written again."""
    text = text_of(data)
    try:
        shared = shared_format.parse(text)
    except ValueError as error:
        assert str(error).startswith(("it ", "its ", "paths ", "type ", "tags ", "recall "))  # noqa: PT017
    else:
        for pattern in shared["paths"]:
            globs.covers(pattern, "src/db/" + "a" * 200 + ".sql")
    try:
        attributes, content = markdown.parse(text)
    except markdown.BrokenFrontMatter:
        return
    assert markdown.parse(markdown.compose(attributes, content))[1] == content


def git_files(data):
    """The input is git's config and HEAD, an SSH config, a reftable and a remote's URL. Nothing is included."""
    folder, content = FOLDER / ".git", data[4:].lower().replace(b"include", b"exclude")
    (folder / "reftable").mkdir(parents=True, exist_ok=True)
    (folder / "reftable/tables.list").write_text("table")
    (folder / "reftable/table").write_bytes(data[4:])
    (folder / "config").write_bytes(content)
    (folder / "HEAD").write_bytes(content)
    for cached in (git_config._parse, ssh_config._parse):
        cached.cache_clear()  # the file's clock is too coarse
    remotes.of_repository(folder, follow=0)
    locate(FOLDER)
    ssh_config.hosts("work", f"ssh -F {folder}/config")
    reftable.head(folder)
    names.canonical(names.normalise_remote(text_of(data)))


def chat_log(data):
    from remora.features.chats import alma

    with contextlib.suppress(ValueError):
        for entry in alma._entries(io.BytesIO(data[4:]), 0, settled=True):
            assert alma.SENDER.fullmatch(entry.heading["sender"])
            assert entry.mark


def markup(data):
    from remora.features.viewer.markup import tree

    json.dumps(tree(text_of(data)))


def _prompts():
    typed = [line[2:].replace("\\n", "\n") for line in (SAMPLES / "rules.txt").read_text("utf-8").splitlines()[1:]]
    wrapped = [f"<{tag}>Opened cart.py.</{tag}>\nWhat did we do last week, on 3 March?" for tag in wrappers.TAGS]
    framed = [f"{opening} a.py\n\n## My request for Codex:\nFix it." for opening in wrappers.OPENINGS]
    return [*typed, *wrapped, *framed, "2026-12-31T10:00:00+02:00", "3 days ago", "2026-W05", "昨天", "yesterday"]


SEEDS = {
    prompt: _prompts(),
    tool_call: [
        "cd web && FOO=1 npm run test 2>&1 | tail -5\n\n\x1b[31mError\x1b[0m: Cannot find module 'pad'\r\n  at a.js:3",
        "git commit -m \"$(cat <<'EOF'\nFix\nEOF\n)\" && git log --oneline -1\n\n[fix/a 1a2b3c4] Fix\n 1 file changed",
        "git switch -c b; pytest -q || true\n\nTraceback (most recent call last):\nKeyError: 'a'\n1 failed in 0.2s",
    ],
    note: [
        "---\ntype: rule\ntags: #db #ops\npaths: *.sql\nrecall: false\n---\nNever edit a released migration.\n",
        "---\ntags: [a, 3.10, no]\npaths:\n  - src/**/[a-c]?.sql\nseen: 2026-01-02\nmore: {a: !!str b}\n...\nText\r\n",
    ],
    git_files: [
        '[remote "origin"]\n\turl = git@work:acme/shop.git ; a\n[url "https://example.com/"]\n\tinsteadOf = "ex:"\n',
        'Host work !other\n  HostName=%h.example.com\nMatch host "w*" exec true\n  HostName b\n',
        "ssh://user:word@[::1]:22/~a/b%20c.git/",
        "REFT\1\0\x10\0" + "\0" * 16 + "r\0\0\x38\0\x23HEAD\0\x0frefs/heads/main\0\0\x1c\0\1",
    ],
    chat_log: ["[10:00:00] [msg:1] [Ann [id:7]]: Hello\nmore\n[10:00:01] [Alma (bot)]: Hi\n"],
    markup: ["# A\n\n- [x] *b* [c](http://d) `e`\n  > f\n\n````py a\nx = 1\n````\n\n| a | b |\n|-|-|\n| 1 | <b> |\n"],
}
