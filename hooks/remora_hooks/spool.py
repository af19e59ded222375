"""The small files that hooks leave for the worker and for `remora doctor`."""

import _thread
import time

from remora_hooks.system import os, patiently

SPARE_SUFFIX = ".spare"
SPARE_BYTES = 4096
NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_TRUNC


def write_ticket(home: str, content: bytes, at: int) -> OSError | None:
    """Queue work for the worker. If that took a spare, returns the error that made it necessary."""
    try:
        _publish(home, "tickets", _ticket_name(at), content)
    except OSError as error:
        if not _write_over_spare(home, content, at):
            raise
        return error
    return None


def lay_by_spares(home: str, count: int) -> None:
    """Blank tickets. Their names are about as long as a ticket's, which then mostly fits in the folder."""
    folder, draft = f"{home}/tickets", _draft(home, "tickets")
    for name in {f"{number:054}{SPARE_SUFFIX}" for number in range(count)}.difference(os.listdir(folder)):
        _finish(os.open(draft, NEW_FILE, 0o600), b" " * SPARE_BYTES, draft, f"{folder}/{name}")


def write_problem(home: str, area: str, cause: str) -> None:
    """Keep the latest cause of failure in one area. Never raises: the disk may be the problem."""
    try:
        _publish(home, "problems", area, cause.encode("utf-8", "replace"))
    except OSError:
        return


def mark_aside(home: str, harness: str) -> None:
    """Leave only the time, so that a session which this home will not get is not taken for a sign of dead hooks."""
    try:
        os.close(os.open(f"{home}/installs/{harness}.aside", NEW_FILE, 0o600))
    except OSError:
        return


def _ticket_name(at: int) -> str:
    """Names sort by the event's time, then by the order of writing."""
    # Windows's clock can stand still for 15 ms, and its counter does not.
    return f"{at}-{time.time_ns()}-{os.getpid()}-{time.perf_counter_ns()}.json"


def _draft(home: str, folder: str) -> str:
    return f"{home}/{folder}/.{os.getpid()}-{_thread.get_ident()}"


def _write_over_spare(home: str, content: bytes, at: int) -> bool:
    """On a full disk, writing over a file still works."""
    draft = _draft(home, "tickets")
    try:
        if len(content) > SPARE_BYTES or not _take_spare(f"{home}/tickets", draft):
            return False
        _finish(os.open(draft, os.O_WRONLY), content, draft, f"{home}/tickets/{_ticket_name(at)}")
    except OSError:
        return False
    return True


def _take_spare(folder: str, draft: str) -> bool:
    for name in os.listdir(folder):
        if name.endswith(SPARE_SUFFIX):
            try:
                os.replace(f"{folder}/{name}", draft)
            except (FileNotFoundError, PermissionError):  # another hook was first, or Windows has it open
                continue
            return True
    return False


def _publish(home: str, folder: str, name: str, content: bytes) -> None:
    draft = _draft(home, folder)
    try:
        descriptor = os.open(draft, NEW_FILE, 0o600)
    except FileNotFoundError:
        from os import makedirs

        makedirs(home, 0o700, exist_ok=True)
        makedirs(f"{home}/{folder}", 0o700, exist_ok=True)
        descriptor = os.open(draft, NEW_FILE, 0o600)
    _finish(descriptor, content, draft, f"{home}/{folder}/{name}")


def _finish(descriptor: int, content: bytes, draft: str, path: str) -> None:
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
        patiently(lambda: os.replace(draft, path))
    except OSError:
        os.unlink(draft)
        raise
