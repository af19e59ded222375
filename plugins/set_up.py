"""Install the program for a plugin, in the background, as install.sh does: set_up.py STATE.

STATE is remora-program/plugins/HARNESS, and holds:
    checkout     the path of the copy of this repository that the harness runs
    python       the Python that was found, which spares the next hooks the search
    ready        the copies that were set up, one on each line; with this file the hooks do their whole work
    failure      why the last set-up failed; the next start tries again
    notice       what the next hook tells the person
"""

import fcntl
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

assert sys.platform != "win32"  # the plugins need sh

CHECKOUT = Path(__file__).resolve().parents[1]
TIMEOUT_SECONDS = 1800
READY = "remora is ready. Its tools come with the next session, and `remora import` brings in your past sessions."


def stamp() -> str:
    """A harness may update its copy in place."""
    files = (path for name in ("hooks", "shared", "installers") for path in (CHECKOUT / name).rglob("*.py"))
    latest = max(path.stat().st_mtime_ns for path in (CHECKOUT / "pyproject.toml", *files))
    return f"{latest} {CHECKOUT.as_uri()}"


def is_outdone(current: Path) -> bool:
    """Whether install.sh or another plugin has installed a later version than this one."""

    def rank(version: str) -> tuple[list[int], bool]:
        release, *early = re.split("a|b|rc|dev", version)
        return [int(number) for number in re.findall(r"\d+", release)], not early

    ours = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    installed = (found.stem.removeprefix("remora-") for found in current.glob("packages/remora-*.dist-info"))
    return any(rank(version) > rank(ours) for version in installed)


def install() -> str | None:
    """Returns the cause of a failure."""
    command = [sys.executable, "-I", str(CHECKOUT / "installers/remora_installers/bootstrap.py"), "--for-plugin"]
    try:
        result = subprocess.run(command, capture_output=True, timeout=TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        return f"it took over {TIMEOUT_SECONDS // 60} minutes"
    last_line = result.stderr.decode("utf-8", "replace").strip().rpartition("\n")[2].removeprefix("remora: ")
    return (last_line or f"exit status {result.returncode}") if result.returncode else None


def set_up(state: Path) -> None:
    current, ready, ours = state.parents[1] / "current", state / "ready", stamp()
    (state / "checkout").write_bytes(bytes(CHECKOUT))
    runs = os.access(current / "bin/python", os.X_OK)
    # Once for each copy, or two plugins would take turns at replacing the program.
    done = ready.read_text().splitlines() if runs and ready.exists() else []
    if ours in done:
        (state / "failure").unlink(missing_ok=True)  # of an update that has been taken back
        return
    if not runs:
        ready.unlink(missing_ok=True)
    if not (runs and is_outdone(current)) and (cause := install()):
        meanwhile = "The version that you have goes on" if done else "Your turns wait and are not lost"
        report = f"remora's plugin could not be set up: {cause}. {meanwhile}, and the next start tries again."
        for name in ("failure", "notice"):
            (state / name).write_text(report, "utf-8")
        return
    for name in ("failure", "notice"):
        (state / name).unlink(missing_ok=True)
    if not done:
        (state / "notice").write_text(READY, "utf-8")
    ready.write_text("\n".join([*done, ours]))
    # The session that started this may be over, and then no hook would start a worker for its tickets.
    subprocess.run([current / "bin/remora", "flush", "--timeout", "60"])


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    with open(folder / "lock", "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            sys.exit()
        set_up(folder)
