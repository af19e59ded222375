"""Changes to files: planned first, so that they can be shown, and refused as a whole."""

import contextlib
import difflib
import os
import stat
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from remora import files
from remora.errors import RemoraError
from remora.privacy.redaction import redact

MAX_BYTES = 64 << 20
MARK = "Written by `remora install`"


@dataclass(frozen=True)
class Change:
    """None stands for no file."""

    path: Path
    before: bytes | None
    after: bytes | None
    is_backup: bool = False

    def diff(self) -> str:
        """Harnesses keep keys in these files, and a diff gets pasted into bug reports."""
        before, after = ((content or b"").decode("utf-8", "replace") for content in (self.before, self.after))
        old, new = (os.devnull if content is None else str(self.path) for content in (self.before, self.after))
        return redact("\n".join(difflib.unified_diff(before.splitlines(), after.splitlines(), old, new, lineterm="")))


def read(path: Path) -> bytes | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(status.st_mode):
        raise RemoraError(f"{path} is not a file; move it away and try again")
    if status.st_size > MAX_BYTES:
        raise RemoraError(f"{path} is over the limit of {MAX_BYTES >> 20} MiB; make it smaller and try again")
    return path.read_bytes()


def own_file(path: Path, content: str | None) -> Change:
    """Write or remove a file that is wholly ours, as the MARK in it shows."""
    before = read(path)
    if before is None or MARK.encode() in before:
        return Change(path, before, None if content is None else content.encode())
    if content is None:
        return Change(path, before, before)
    raise RemoraError(f"{path} was not written by remora; rename it and try again")


def needed(changes: Iterable[Change]) -> list[Change]:
    """Those that change something. Raises if one of them could not be made."""
    found = [change for change in changes if change.before != change.after]
    for change in found:
        target = change.path.resolve()
        folder = next(parent for parent in target.parents if parent.exists())
        if not os.access(folder, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
            raise RemoraError(f"{change.path} is read-only; make it writable and try again")
    return found


def apply(changes: Iterable[Change]) -> None:
    """Make all the changes, or none."""
    with contextlib.ExitStack() as undo:
        for change in changes:
            if read(change.path) != change.before:
                raise RemoraError(f"another program has just changed {change.path}; try again")
            _put(change.path, change.after)
            undo.callback(_put, change.path, change.before)
        undo.pop_all()


def _put(path: Path, content: bytes | None) -> None:
    target = path.resolve()
    if content is None:
        target.unlink()
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    files.write_atomically(target, content, mode=stat.S_IMODE(target.stat().st_mode) if target.exists() else 0o600)
