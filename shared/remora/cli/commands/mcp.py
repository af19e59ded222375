import os

import click


@click.command("mcp", epilog="Example: remora mcp")
def command() -> None:
    """Serve the memory tools over MCP, on stdio."""
    from remora.mcp.server import build

    build(os.getcwd()).run("stdio")
