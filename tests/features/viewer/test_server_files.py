import socket

import pytest

from remora.api.caller import Caller
from remora.base.errors import RemoraError
from remora.features.viewer import changing


def test_the_viewer_erases_no_file_on_a_backends_server(sandbox):
    caller = Caller(sandbox.project, sandbox.home.root)
    with socket.create_server(("127.0.0.1", 0)) as server, caller.runtime:
        sandbox.configure(backend={"url": f"http://127.0.0.1:{server.getsockname()[1]}", "api_key": "dummy"})
        with pytest.raises(RemoraError, match="on the backend's server"):
            changing.forget(caller, "viking://~/memories/a.md")
