"""Deny file access to viking:// addresses, and name the tool that can read them."""

from remora_hooks import wire

# For each file tool: the inputs that hold a path, and the MCP tool to use instead.
FILE_TOOLS = {
    "read": (("file_path", "filePath", "path"), "read"),
    "glob": (("path", "pattern"), "list"),
    "list": (("path",), "list"),
    "grep": (("path", "glob", "include"), "search"),
    "write": (("file_path", "filePath", "path"), "remember"),
    "edit": (("file_path", "filePath", "path"), "remember"),
}
SHELL_TOOLS = ("bash", "shell")


def is_address(path: object) -> bool:
    """Claude Code resolves viking://a to <cwd>/viking:/a, so any path component counts."""
    return isinstance(path, str) and "viking:" in path.split("/")


def answer(raw: bytes, tool_prefix: str) -> bytes:
    """The hook's output for one tool call: a denial, or nothing."""
    payload = wire.read_object(raw)
    arguments = payload.get("tool_input")
    if not isinstance(arguments, dict):
        return b""
    instead = _better_tool(str(payload.get("tool_name")).lower(), arguments)
    if not instead:
        return b""
    decision = {
        "hookEventName": "PreToolUse",
        "permissionDecision": "deny",
        "permissionDecisionReason": (
            f"viking:// addresses are memory, not files. Use the MCP tool {tool_prefix}{instead} instead."
        ),
    }
    return wire.write({"hookSpecificOutput": decision}).encode()


def _better_tool(tool: str, arguments: dict[str, object]) -> str | None:
    if tool in SHELL_TOOLS:
        from remora_hooks import shell

        accesses = shell.file_accesses(str(arguments.get("command", "")))
        return next((kind for kind, path in accesses if is_address(path)), None)
    names, instead = FILE_TOOLS.get(tool, ((), ""))
    return instead if any(is_address(arguments.get(name)) for name in names) else None
