"""Where git keeps a checkout's files."""

import os
import re
from pathlib import Path

MAX_CLONES_FOLLOWED = 4


def git_folders(root: Path) -> tuple[Path, Path] | None:
    """A checkout's own git folder, and the one that all its worktrees share."""
    if not os.path.exists(marker := root / ".git"):
        return None
    private = root / read_text(marker).removeprefix("gitdir:").strip() if marker.is_file() else marker
    if not os.path.exists(private / "HEAD"):
        return None
    return private, shared_folder(private)


def shared_folder(private: Path) -> Path:
    return Path(os.path.realpath(private / read_text(private / "commondir")))


def birthmark(git_folder: Path) -> str | None:
    """Tells a repository from an earlier one at the same path: git writes this file only once."""
    try:
        return str((git_folder / "description").stat().st_mtime_ns)
    except OSError:
        return None


def read_text(path: Path) -> str:
    """A crash can leave NULs in a file. No path may hold one, and git ends a value at the first."""
    try:
        return re.sub("\0.*", "", path.read_text("utf-8", "replace")).strip()
    except OSError:
        return ""
