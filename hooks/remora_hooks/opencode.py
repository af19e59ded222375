"""Entry point for OpenCode, run by our plugin."""

from remora_hooks.hook import run


def main() -> None:
    run(
        "opencode",
        fields=("session_id", "cwd", "driver", "source"),
        variables=("XDG_DATA_HOME", "OPENCODE_DB"),
        tool_prefix="remora_",
    )
