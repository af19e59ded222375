"""`python -m remora_installers.launch HOME ARGUMENTS`: the `remora` command as harnesses start it.

As with the hooks, HOME counts unless the harness's own environment names another. Installed
entries keep this form for good.
"""

import os
import sys

if __name__ == "__main__":
    home = sys.argv.pop(1)
    if not os.path.isabs(os.environ.get("REMORA_HOME", "")):
        os.environ["REMORA_HOME"] = home
    # An MCP server can outlive an upgrade, and must not then import half of the next version.
    sys.path[:] = map(os.path.realpath, sys.path)

    from remora.cli import main

    main()
