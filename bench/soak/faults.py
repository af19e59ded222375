"""What goes wrong during the soak."""

import contextlib
import os
import random
import signal
import sqlite3
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from bench.soak.machine import Machine
from tests.features.backends.proxy import Proxy
from tests.support.sandbox import wait_until

SMALL_FILES = ("views", "activity", "given", "cache", "successes", "mended", "problems")
JUNK = (b"", b"\0\xff\0", b'{"at": "x"}\n[]\n5')
PAGE_BYTES = 4096


class Faults:
    """One at a time. The release is known to lose words to a damaged journal, so it is spared that."""

    def __init__(self, machine: Machine, proxy: Proxy, small_disk: Path | None) -> None:
        self.machine, self.home, self.proxy, self.small_disk = machine, machine.home, proxy, small_disk
        self.random = random.Random(0)
        self.counts: Counter[str] = Counter()

    def at_random(self) -> None:
        kinds = [self.kill_worker, self.lock_journal, self.cut_backend, self.silence_backend]
        kinds += [self.fill_disk] if self.small_disk else []
        kinds += [self.damage_small_files] if self.machine.is_upgraded else []
        self.strike(self.random.choice(kinds))
        time.sleep(self.random.uniform(0.5, 4))

    def strike(self, fault: Callable[[], None]) -> None:
        self.machine.last_fault = fault.__name__
        fault()
        self.proxy.sent.clear()  # nothing here reads it
        self.counts[fault.__name__] += 1

    def last(self) -> None:
        time.sleep(self.random.uniform(1, 5))

    def kill_worker(self) -> None:
        if pid := self.machine.worker():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    def lock_journal(self) -> None:
        with contextlib.closing(sqlite3.connect(self.home.journal, timeout=60)) as db:
            db.execute("BEGIN EXCLUSIVE")
            self.last()

    def cut_backend(self) -> None:
        self.proxy.state = "down"
        self.last()
        self.proxy.state = "up"

    def silence_backend(self) -> None:
        self.proxy.state = "silent"
        self.last()
        self.cut_backend()

    def fill_disk(self) -> None:
        assert self.small_disk
        ballast = self.small_disk / "ballast"
        with contextlib.suppress(OSError), ballast.open("wb", buffering=0) as file:
            while file.write(bytes(1 << 20)):
                pass
        self.last()
        ballast.unlink()

    def damage_small_files(self) -> None:
        for folder in SMALL_FILES:
            files = [Path(parent, name) for parent, _, names in os.walk(self.home.root / folder) for name in names]
            for path in self.random.sample(files, min(len(files), 20)):
                with contextlib.suppress(FileNotFoundError):
                    path.write_bytes(self.random.choice(JUNK))

    def delete_journal(self) -> None:
        """A running worker puts it back."""
        wait_until(self.machine.worker, 60)
        self.last()
        reported = self.home.root / "problems/journal"
        reported.unlink(missing_ok=True)
        self.home.journal.unlink()
        wait_until(lambda: reported.exists() and b"deleted" in reported.read_bytes(), 300)

    def zero_page_and_repair(self) -> None:
        """A page of messages is lost, and the person runs `doctor --fix` while the sessions go on."""
        with contextlib.closing(sqlite3.connect(self.home.journal, timeout=60)) as db:
            query = "SELECT pageno FROM dbstat WHERE name = 'messages' AND pagetype = 'leaf' LIMIT 1 OFFSET 20"
            [(page,)] = db.execute(query).fetchall()
        with self.home.journal.open("r+b") as journal:
            journal.seek((page - 1) * PAGE_BYTES)
            journal.write(bytes(PAGE_BYTES))
        self.last()
        said = self.machine.current.remora("doctor", "--fix", check=False, timeout=None)
        print(said.stdout, said.stderr, flush=True)
