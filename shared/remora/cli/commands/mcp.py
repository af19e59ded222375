import os
import sys

import click


@click.command("mcp", epilog="Example: remora mcp")
@click.option("--proxy", is_flag=True, help="Offer the OpenViking server's own tools instead.")
def command(proxy: bool) -> None:
    """Serve the memory tools over MCP, on stdio."""
    if proxy:
        from remora.backends.openviking import bridge
        from remora.home import Home

        bridge.serve(Home.find(), os.getcwd(), sys.stdin.buffer, sys.stdout.buffer)
        return
    from remora.mcp.server import build

    build(os.getcwd()).run("stdio")
