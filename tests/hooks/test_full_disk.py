"""A home on a real file system that fills up."""

import contextlib
import os
import signal
import subprocess
import sys
import time

import pytest

from remora.base import tickets
from remora_hooks import spool
from tests.support.sandbox import skip_or_fail, wait_until
from tests.support.transcripts import ClaudeSession

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it mounts a tmpfs")


@pytest.fixture
def full_disk(sandbox):
    root = sandbox.home.root
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m,mode=700", "tmpfs", root]).returncode:
        skip_or_fail("this user may not mount a file system")
    sandbox.configure()

    @contextlib.contextmanager
    def filled():
        with contextlib.suppress(OSError), (root / "ballast").open("wb", buffering=0) as ballast:
            while ballast.write(bytes(1 << 20)):
                pass
        yield
        (root / "ballast").unlink()

    yield filled
    sandbox.run("stop", check=False)
    subprocess.run(["umount", "--lazy", root], check=True)


def spares(sandbox):
    return list(sandbox.home.root.glob(f"tickets/*{spool.SPARE_SUFFIX}"))


def texts(session):
    return [turn["text"] for turn in session.sandbox.turns(session.name)]


def test_a_session_that_ends_on_a_full_disk_is_captured_though_the_worker_dies(sandbox, full_disk):
    old, new = ClaudeSession(sandbox), ClaudeSession(sandbox)
    old.turn("We deploy with Nomad.", "Noted.")
    sandbox.flush()
    worker = sandbox.worker_pid()
    with full_disk():
        old.turn("Staging is on port 6543.", "Got it.")
        new.turn("The cache is Valkey.", "Understood.")
        os.kill(worker, signal.SIGKILL)
    wait_until(lambda: sandbox.worker_pid() is None)
    sandbox.flush()
    assert texts(old) == ["We deploy with Nomad.", "Noted.", "Staging is on port 6543.", "Got it."]
    assert texts(new) == ["The cache is Valkey.", "Understood."]
    assert len(spares(sandbox)) == tickets.SPARES


def test_with_no_spare_left_the_worker_keeps_the_ticket(sandbox, full_disk):
    session = ClaudeSession(sandbox)
    session.turn("We deploy with Nomad.", "Noted.")
    sandbox.flush()
    for spare in spares(sandbox):
        spare.unlink()
    with full_disk():
        session.turn("Staging is on port 6543.", "Got it.")
    sandbox.flush()
    assert texts(session) == ["We deploy with Nomad.", "Noted.", "Staging is on port 6543.", "Got it."]
    assert len(spares(sandbox)) == tickets.SPARES


def test_words_that_only_zcodes_hooks_carry_are_kept(sandbox, full_disk):
    ClaudeSession(sandbox).turn("We deploy with Nomad.", "Noted.")
    sandbox.flush()
    turn = {"session_id": "sess_1", "turnId": "turn_1", "cwd": str(sandbox.project)}
    with full_disk():
        sandbox.hook("zcode", "user-prompt-submit", turn | {"prompt": "Ship it with password=hunter2x9"})
        sandbox.hook("zcode", "stop", turn | {"last_assistant_message": "Done."})
        wait_until(lambda: len(spares(sandbox)) == tickets.SPARES - 4)
    sandbox.flush()
    kept = [each["text"] for each in sandbox.turns("zcode:sess_1")]
    assert kept == ["Ship it with password=[REDACTED secret]", "Done."]


@pytest.mark.parametrize("meanwhile", ["nothing", "it is stopped", "it would be idle"])
def test_words_that_fit_in_no_spare_wait_in_the_worker(sandbox, full_disk, meanwhile):
    sandbox.configure(worker={"idle_seconds": 3 if meanwhile == "it would be idle" else 600})
    turn = {"session_id": "sess_1", "turnId": "turn_1", "cwd": str(sandbox.project)}
    prompt = "Ship it. " * spool.SPARE_BYTES + "Now."
    ClaudeSession(sandbox).turn("We deploy with Nomad.", "Noted.")
    sandbox.flush()
    with full_disk():
        sandbox.hook("zcode", "user-prompt-submit", turn | {"prompt": prompt})
        time.sleep(4 if meanwhile == "it would be idle" else 0.5)  # until capture has found no room
    if meanwhile == "it is stopped":
        sandbox.run("stop")
    sandbox.hook("zcode", "stop", turn | {"last_assistant_message": "Done."})
    sandbox.flush()
    assert [each["text"] for each in sandbox.turns("zcode:sess_1")] == [prompt, "Done."]
