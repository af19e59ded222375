"""The script behind every plugin, with no harness. tests/end_to_end/test_plugins.py has the real ones."""

import json
import os
import shutil
import sys

import pytest

from plugins import generate
from remora.base.home import Home
from remora_installers import plugins
from remora_installers.program import Program
from tests.support.plugins import Plugin
from tests.support.sandbox import wait_until
from tests.support.transcripts import ClaudeSession

FACT = "The billing service is deployed with Nomad."
QUESTION = "How is the billing service deployed?"


@pytest.fixture
def plugin(sandbox):
    return Plugin(sandbox, "claude")


def enable(sandbox, on=True):
    path = sandbox.user / ".claude/settings.json"
    path.parent.mkdir(exist_ok=True)
    settings = json.loads(path.read_bytes()) if path.exists() else {}
    path.write_text(json.dumps(settings | {"enabledPlugins": {"remora@remora": on}}))


def pretend_ready(plugin):
    """With a Python that prints its arguments."""
    python = plugins.state("claude").parents[1] / "current/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text('#!/bin/sh\nprintf "%s\\n" "$0" "$@"\n')
    python.chmod(0o700)
    plugin.state.mkdir(parents=True)
    (plugin.state / "ready").touch()
    return python


def test_the_manifests_are_in_step_with_the_installers():
    for path, text in generate.files().items():
        assert path.read_text("utf-8") == text, "run python -m plugins.generate"


def test_once_ready_it_runs_the_commands_of_an_install_in_the_usual_home(plugin):
    python = pretend_ready(plugin)
    program = Program(str(python), str(python.parents[1] / "packages"), str(Home.find().root))
    assert plugin.run("stop", REMORA_HOME="").splitlines() == program.hook("claude", "stop")
    assert plugin.run("mcp", REMORA_HOME="").splitlines() == program.command("mcp")


def test_a_failed_set_up_is_told_and_tried_again_and_loses_no_turn(sandbox, plugin):
    enable(sandbox)
    session = ClaudeSession(sandbox)
    # As when it is added during a session.
    assert "setting itself up" in plugin.hook("user-prompt-submit", session.payload(prompt=FACT))["systemMessage"]
    plugin.end_set_up(failure="remora: the index is away")
    assert "the index is away" in plugin.hook("user-prompt-submit", session.payload(prompt=FACT))["systemMessage"]
    assert plugin.hook("user-prompt-submit", session.payload(prompt=FACT)) == {}
    session.user(FACT)
    session.assistant("Noted.")
    plugin.hook("stop", session.payload(last_assistant_message="Noted."))
    assert sandbox.holds("Nomad") == []
    assert [(state, "the index is away" in detail) for state, detail in plugin.doctor()] == [("error", True)]

    plugin.gate.unlink()
    later = ClaudeSession(sandbox)
    plugin.hook("session-start", later.payload(source="startup"))
    plugin.end_set_up()
    assert [turn["text"] for turn in sandbox.turns(session.name)] == [FACT, "Noted."]
    answer = plugin.hook("user-prompt-submit", later.payload(prompt=QUESTION))
    assert answer["systemMessage"].startswith("remora is ready")
    assert FACT in answer["hookSpecificOutput"]["additionalContext"]


def test_with_no_python_it_says_how_to_get_one(sandbox, plugin):
    (tools := sandbox.root / "bin").mkdir()
    for name in ("cat", "grep", "mkdir", "rm"):
        (tools / name).symlink_to(shutil.which(name))
    assert "brew install python" in plugin.hook("session-start", {}, PATH=str(tools))["systemMessage"]
    assert plugin.hook("user-prompt-submit", {}, PATH=str(tools)) == {}


def test_a_projects_own_python_is_not_used_for_the_set_up(sandbox, plugin):
    (tools := sandbox.root / "bin").mkdir()
    for name in ("cat", "grep"):
        (tools / name).symlink_to(shutil.which(name))
    (tools / "uv").write_text("#!/bin/sh\nexit 1\n")
    # As pyenv's shim is, in a project that pins an old version.
    (tools / "python3").write_text(f'#!/bin/sh\n[ ! -e .python-version ] && exec "{sys.executable}" "$@"\n')
    for name in ("uv", "python3"):
        (tools / name).chmod(0o700)
    (sandbox.project / ".python-version").write_text("3.8")
    answer = plugin.hook("session-start", ClaudeSession(sandbox).payload(), PATH=str(tools))
    assert "setting itself up" in answer["systemMessage"]
    plugin.end_set_up(failure="it was tried")


def test_on_windows_it_says_so_and_promises_nothing(plugin):
    assert "install.ps1" in plugin.hook("session-start", {}, OS="Windows_NT")["systemMessage"]
    assert plugin.hook("user-prompt-submit", {}, OS="Windows_NT") == {}
    assert not plugin.state.exists()


def test_the_failure_of_an_update_goes_when_the_update_is_taken_back(plugin):
    from plugins import set_up

    pretend_ready(plugin)
    (plugin.state / "ready").write_text(set_up.stamp())
    (plugin.state / "failure").write_text("of a later copy")
    set_up.set_up(plugin.state)
    assert not (plugin.state / "failure").exists()


def test_switched_off_it_neither_sets_up_nor_keeps_anything(sandbox, plugin):
    assert plugin.hook("session-start", ClaudeSession(sandbox).payload(), REMORA_OFF="1") == {}
    assert not plugin.state.exists()
    assert os.listdir(sandbox.home.root) == ["config.toml"]


@pytest.mark.parametrize("plugin_first", [True, False])
def test_beside_an_install_it_adds_only_the_commands(sandbox, plugin, remora, plugin_first):
    enable(sandbox, plugin_first)
    assert ("stands aside" in remora("install", "--harness", "claude")) == plugin_first
    (own := sandbox.user / ".claude/commands/remora-mine.md").parent.mkdir(exist_ok=True)
    own.write_text("The user's.")
    enable(sandbox)
    if not plugin_first:
        assert plugin.hook("session-start", ClaudeSession(sandbox).payload()) == {}
    assert list(own.parent.iterdir()) == [own]
    assert plugin.hook("stop", ClaudeSession(sandbox).payload()) == {}
    assert not list(sandbox.home.root.glob("tickets/*"))
    assert json.loads(plugin.run("mcp", '{"id": 1, "method": "tools/list"}'))["result"] == {"tools": []}
    assert not plugin.state.exists()

    assert "still enabled" in remora("uninstall", "--harness", "claude", "--dry-run")
    enable(sandbox, False)
    remora("install", "--harness", "claude")
    assert (own.parent / "remora-recall.md").exists()


@pytest.mark.parametrize(
    ("installed", "replaced"),
    [("0.0.9", True), (f"{generate.PROJECT['version']}rc1", True), ("99.0", False), ("99.0a1", False)],
)
def test_a_later_version_is_not_replaced(sandbox, plugin, installed, replaced):
    current = plugin.state.parents[1] / "current"
    current.parent.mkdir(parents=True)
    current.symlink_to(sandbox.root / "environment")
    (current / f"packages/remora-{installed}.dist-info").mkdir()
    (current / "bin/remora").write_text("#!/bin/sh\n")
    plugin.gate.write_text("it was tried")
    plugin.hook("session-start", ClaudeSession(sandbox).payload())
    ends = wait_until(lambda: [name for name in ("failure", "ready") if (plugin.state / name).exists()])
    assert ends == ["failure" if replaced else "ready"]
