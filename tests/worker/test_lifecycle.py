import json
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from remora.base import tickets
from remora.worker import client, lock
from remora_hooks import detach, relay
from tests.support.sandbox import Sandbox, wait_until
from tests.support.transcripts import ClaudeSession


def is_gone(sandbox):
    held = lock.named(sandbox.home, "worker")
    free = lock.take(held)
    held.release()
    return free


def test_a_start_that_is_held_off_leaves_before_its_slow_imports(sandbox):
    def imported():
        command = [sys.executable, "-P", "-Ximporttime", detach.__file__, "remora.worker", sandbox.home.root]
        return subprocess.run(command, env=sandbox.env, capture_output=True, text=True, check=True).stderr

    sandbox.configure(worker={"idle_seconds": 0})
    with client.held_off(sandbox.home):
        assert ("filelock" in imported()) == (sys.platform == "win32")
    assert "filelock" in imported()


def test_thirty_stops_at_once_start_one_worker(sandbox):
    sessions = [ClaudeSession(sandbox) for _ in range(30)]
    for session in sessions:
        session.user("yes")
    with ThreadPoolExecutor(10) as pool:
        list(pool.map(lambda session: session.fire("stop"), sessions))
    sandbox.flush()
    assert [session["messages"] for session in sandbox.json("sessions")] == [1] * 30
    assert (sandbox.home.root / "logs/remora.log").read_text().count("started") == 1


def test_with_no_idle_time_it_drains_and_leaves(sandbox):
    sandbox.configure(worker={"idle_seconds": 0})
    session = ClaudeSession(sandbox)
    for number in range(3):
        session.turn(f"question {number}", f"answer {number}")
    wait_until(lambda: not tickets.waiting(sandbox.home) and is_gone(sandbox))
    assert len(sandbox.turns(session.name)) == 6
    assert not (sandbox.home.root / relay.SOCKET_LINK).is_symlink()
    sandbox.run("flush")


def test_a_killed_worker_is_replaced_and_its_socket_removed(sandbox):
    sandbox.flush()
    socket = (sandbox.home.root / relay.SOCKET_LINK).readlink()
    assert socket.parent.stat().st_mode & 0o777 == 0o700
    os.kill(sandbox.worker_pid(), signal.SIGKILL)
    session = ClaudeSession(sandbox)
    session.turn("question", "answer")
    wait_until(lambda: len(sandbox.turns(session.name)) == 2)
    assert not socket.parent.exists()


def test_a_worker_whose_socket_was_cleaned_away_is_replaced(sandbox):
    sandbox.flush()
    (sandbox.home.root / relay.SOCKET_LINK).readlink().unlink()
    session = ClaudeSession(sandbox)
    session.turn("question", "answer")
    wait_until(lambda: len(sandbox.turns(session.name)) == 2, 60)


def test_the_worker_of_a_deleted_home_leaves_its_successor_alone(sandbox):
    sandbox.flush()
    old, socket = sandbox.worker_pid(), (sandbox.home.root / relay.SOCKET_LINK).readlink()
    shutil.rmtree(sandbox.home.root)
    sandbox.home.root.mkdir()
    sandbox.configure()
    sandbox.flush()
    os.kill(old, signal.SIGTERM)
    wait_until(lambda: not socket.parent.exists())
    assert sandbox.worker_pid() not in (None, old)


def test_it_gives_way_to_a_later_install(sandbox):
    sandbox.flush()
    request = json.dumps({"operation": "ping", "build": relay.build_stamp() + 1}).encode() + b"\n"
    assert relay.ask(str(sandbox.home.root), request, 10, None) is None
    wait_until(lambda: is_gone(sandbox))


def test_a_program_leaves_no_worker_of_its_own_behind(sandbox):
    with sandbox.memory() as memory:
        memory.flush()
    wait_until(lambda: is_gone(sandbox))


def test_a_long_home_with_spaces_and_chinese(tmp_path):
    sandbox = Sandbox(tmp_path / ("我的 文件 " * 12))
    try:
        session = ClaudeSession(sandbox)
        session.turn("订单导出用分号。", "好的。")
        sandbox.flush()
        assert sandbox.worker_pid()
        assert sandbox.turns(session.name)[0]["text"] == "订单导出用分号。"
    finally:
        sandbox.close()


def test_the_log_can_be_moved_and_turned_off(sandbox):
    sandbox.configure(log={"enabled": False})
    sandbox.flush()
    sandbox.run("stop")
    assert not (sandbox.home.root / "logs").exists()
    sandbox.configure(log={"enabled": True, "path": str(sandbox.root / "own.log")})
    sandbox.flush()
    assert "started" in (sandbox.root / "own.log").read_text()


@pytest.mark.skipif(sys.platform == "win32", reason="there, each one imports before it leaves")
def test_while_one_worker_is_loading_no_other_begins_to(sandbox):
    (sandbox.root / "slow_to_load.py").write_text("print('loading', flush=True); input()")
    sandbox.home.folder("run")
    command = [sys.executable, "-P", detach.__file__, "slow_to_load", sandbox.home.root]
    options = {"env": sandbox.env | {"PYTHONPATH": str(sandbox.root)}, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, stdin=subprocess.PIPE, **options) as first:
        assert first.stdout.readline() == "loading\n"
        assert subprocess.run(command, input="\n", **options).stdout == ""
        first.communicate("\n")
    assert subprocess.run(command, input="\n", **options).stdout == "loading\n"
