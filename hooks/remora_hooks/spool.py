"""The small files that hooks leave for the worker and for `remora doctor`."""

import _thread
import posix
import time


def write_ticket(home: str, content: bytes, at: int) -> None:
    """Queue work for the worker. Names sort by the event's time, then by the order of writing."""
    _publish(home, "tickets", f"{at}-{time.time_ns()}-{posix.getpid()}.json", content)


def write_problem(home: str, area: str, cause: str) -> None:
    """Keep the latest cause of failure in one area. Never raises: the disk may be the problem."""
    try:
        _publish(home, "problems", area, cause.encode("utf-8", "replace"))
    except OSError:
        return


def _publish(home: str, folder: str, name: str, content: bytes) -> None:
    draft = f"{home}/{folder}/.{posix.getpid()}-{_thread.get_ident()}"
    flags = posix.O_WRONLY | posix.O_CREAT | posix.O_TRUNC
    try:
        descriptor = posix.open(draft, flags, 0o600)
    except FileNotFoundError:
        import os

        os.makedirs(home, 0o700, exist_ok=True)
        os.makedirs(f"{home}/{folder}", 0o700, exist_ok=True)
        descriptor = posix.open(draft, flags, 0o600)
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
    except OSError:
        posix.unlink(draft)
        raise
    posix.rename(draft, f"{home}/{folder}/{name}")
