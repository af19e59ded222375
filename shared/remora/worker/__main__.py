"""Become the home's worker, unless one is already at work: `python -m remora.worker HOME`."""

import contextlib
import os
import sys
import time
from pathlib import Path

from filelock import BaseFileLock

from remora.base.home import Home
from remora.base.system import processes
from remora.runtime import health
from remora.worker import client, lock
from remora_hooks import relay

SUCCESSION_SECONDS = 15.0
HUNG_SECONDS = 5.0


def main(root: str, *flags: str) -> None:
    # The harness waits for its pipes, and its folder may be unmounted. This also frees the standby lock of detach.py.
    processes.become_daemon()
    config = next((Path(flag.partition("=")[2]) for flag in flags if flag.startswith("--config=")), None)
    home = Home(Path(root), config)
    if not home.root.is_dir():
        return
    try:
        worker_lock = lock.named(home, "worker")
        if not _succeed(home, worker_lock):
            return
        lock.sign(home)
        from remora.worker.server import Server  # slow, and a process that finds a worker leaves without

        Server(home, for_caller="--for-caller" in flags).run()
    except Exception as error:
        health.failed(home, "worker", error)
    # Jobs may be in the middle of a step; each is safe to cut off, and the lock must outlast them.
    os._exit(0)


def _succeed(home: Home, worker_lock: BaseFileLock) -> bool:
    """Wait for a worker that is leaving, or replace one that hangs. Only one process waits at a time."""
    standby = lock.named(home, "standby")
    if not lock.take(standby):
        return False
    deadline = time.monotonic() + SUCCESSION_SECONDS
    with contextlib.ExitStack() as held:
        held.callback(standby.release)
        while not lock.take(worker_lock, 0.05):
            link = home.root / relay.SOCKET_LINK
            if link.is_symlink() and not link.exists() and time.monotonic() > deadline - SUCCESSION_SECONDS + 1:
                lock.kill_holder(home, gently=True)  # a cleaner of /tmp has taken its socket
            try:
                if client.send(home, "wake", accept_within=HUNG_SECONDS) or time.monotonic() > deadline:
                    return False
            except relay.Unanswered:
                lock.kill_holder(home)
                if time.monotonic() > deadline:
                    return False
    return True


if __name__ == "__main__":
    main(*sys.argv[1:])
