"""What `remora --help` lists, and in which order."""

from collections.abc import Sequence

GROUPS = {
    "Everyday": ("search", "log", "remember", "why", "forget", "view", "status"),
    "Look closer": ("read", "recall", "sessions", "list", "projects"),
    "Choose what is remembered": ("notes", "rules", "mute", "pause", "resume", "learning", "review"),
    "Set up": ("install", "import", "config", "doctor", "model", "completion", "flush", "stop", "uninstall"),
    "Keep and move your data": ("backup", "restore", "export", "move", "reset"),
    "Other machines and chats": ("sync", "backend", "push", "pull", "queue", "alma-tail", "tg-poll"),
}
# Synonyms, and what scripts and harnesses run.
HIDDEN = ("add", "context", "delete", "ingest", "inspect", "mcp", "replay", "roots", "summarize")
# What other tools call our commands.
OTHER_WORDS = {
    "find": "search",
    "grep": "search",
    "history": "log",
    "show": "read",
    "cat": "read",
    "ls": "sessions",
    "rm": "forget",
    "remove": "forget",
    "init": "install",
    "setup": "install",
    "unmute": "mute --undo",
    "help": "--help",
    "version": "--version",
}


def grouped(names: Sequence[str]) -> dict[str, list[str]]:
    """A feature may be missing, and a command that is not named here is still listed."""
    groups = {title: [name for name in group if name in names] for title, group in GROUPS.items()}
    placed = {*HIDDEN, *(name for group in GROUPS.values() for name in group)}
    groups["More"] = [name for name in names if name not in placed]
    return {title: group for title, group in groups.items() if group}
