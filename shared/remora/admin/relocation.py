"""Move the home. A link stays behind, so installed hooks and REMORA_HOME keep working unchanged."""

import contextlib
import errno
import os
import shutil
from pathlib import Path

from remora.base import system
from remora.base.errors import RemoraError
from remora.base.home import Home
from remora.journal.database import transaction
from remora.runtime import Runtime
from remora.worker import client
from remora_hooks.spool import SPARE_SUFFIX


def move(home: Home, target: Path) -> None:
    if not target.is_absolute():
        raise RemoraError(f"{target} is a relative path; give an absolute one")
    source, target = home.root.resolve(), target.resolve()
    if target.is_relative_to(source):
        raise RemoraError(f"{target} is in the present home, {source}; choose a folder outside it")
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise RemoraError(f"{target} is not an empty folder; choose a new or an empty one")
    target.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as held:
        held.enter_context(client.held_off(home))
        if system.WINDOWS:
            _copy(home, source, target)
            held.close()  # Windows renames no folder that has an open file, be it a lock or a new worker's journal
            _link_or_undo(source, target)
        else:
            _rename_or_copy(home, source, target)
            _link(source, target)
        if system.is_link(home.root) and home.root.parent.resolve() / home.root.name != source:
            # Moved before: point the first address straight at the new place.
            home.root.unlink()
            _link(home.root, target)


def _rename_or_copy(home: Home, source: Path, target: Path) -> None:
    try:
        source.rename(target)
    except OSError as error:
        if error.errno not in (errno.EXDEV, errno.EBUSY):
            raise
        _copy(home, source, target)


def _copy(home: Home, source: Path, target: Path) -> None:
    """The source stays whole until `_link`, whatever fails here."""
    try:
        target.mkdir(0o700, exist_ok=True)
        system.make_private(target)
        with Runtime(home) as runtime, transaction(runtime.db):
            # Not the -shm file: it is rebuilt, and closing it would drop this process's locks.
            # Nor the locks that we hold, which Windows lets nobody read. Nor spare tickets, which hooks rename.
            left_out = shutil.ignore_patterns("*.db-shm", "worker.lock", "standby.lock", f"*{SPARE_SUFFIX}")
            shutil.copytree(source, target, symlinks=True, ignore=left_out, dirs_exist_ok=True)
        system.flush_all_to_disk(target)
    except BaseException:
        shutil.rmtree(target, ignore_errors=True)
        raise


def _link_or_undo(source: Path, target: Path) -> None:
    """The copy goes again unless the source can be replaced by a link to it."""
    aside = source.with_name(f".{source.name}-{os.urandom(4).hex()}")
    link = aside.with_name(f"{aside.name}-link")
    try:
        system.link_folder(link, target)  # not every disk has links
        link.unlink()
        source.rename(aside)
    except OSError:
        shutil.rmtree(target)
        raise
    _link(source, target)
    _keep_tickets(aside, target)


def _link(address: Path, target: Path) -> None:
    """Hooks keep firing, and may leave tickets at the old address until the link is there."""
    while True:
        try:
            system.link_folder(address, target)
            return
        except FileExistsError:
            _keep_tickets(address.rename(address.with_name(f".{address.name}-{os.urandom(4).hex()}")), target)


def _keep_tickets(old: Path, target: Path) -> None:
    """And delete the rest of the old folder."""
    for ticket in old.glob("tickets/*.json"):
        shutil.copy(ticket, Home(target).folder("tickets"))
    shutil.rmtree(old)
