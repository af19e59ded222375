"""Entry point for Claude Code."""

from remora_hooks.hook import run


def main() -> None:
    run(
        "claude",
        fields=("session_id", "transcript_path", "cwd", "source", "agent_id"),
        variables=("CLAUDE_PROJECT_DIR",),
        tool_prefix="mcp__remora__",
    )
