"""The start of a worker's process, run as a script: `detach.py MODULE HOME FLAGS`.

Nobody reads its stderr, so whatever keeps MODULE from loading is left for `remora doctor`.
"""

import os
import runpy
import sys


def _leave_if_another_stands_by(home: str) -> None:
    """Holds the lock until the worker has done its imports and closes what it inherited.

    Each hook that finds no worker starts one, and their imports together would starve the hooks.
    """
    if sys.platform != "win32":
        import fcntl

        try:
            lock = os.open(f"{home}/run/standby.lock", os.O_RDONLY | os.O_CREAT, 0o600)
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            sys.exit()
        except OSError:
            return


if __name__ == "__main__":
    if sys.platform != "win32":
        os.setsid()
    module = sys.argv.pop(1)
    _leave_if_another_stands_by(sys.argv[1])
    try:
        runpy.run_module(module, run_name="__main__")
    except Exception as error:
        # This package may be what cannot be found.
        sys.path.append(os.path.dirname(os.path.dirname(__file__)))
        from remora_hooks import relay

        relay.report_failed_start(sys.argv[1], error)
