import subprocess
import sys

from tests.support.sandbox import wait_until
from tests.support.transcripts import ClaudeSession

WATCHED_WORKER = """
import runpy, socket, sys

def watch(event, arguments):
    internet = event == "socket.__new__" and arguments[1] in (socket.AF_INET, socket.AF_INET6)
    if internet or event == "socket.getaddrinfo":
        print(event, arguments, flush=True)

sys.addaudithook(watch)
runpy.run_module("remora.worker", run_name="__main__")
"""


def test_the_default_setup_opens_no_network_socket(sandbox_with_model):
    sandbox = sandbox_with_model
    command = [sys.executable, "-c", WATCHED_WORKER, sandbox.home.root]
    with subprocess.Popen(command, env=sandbox.env, stdout=subprocess.PIPE, text=True) as worker:
        assert wait_until(sandbox.worker_pid) == worker.pid
        ClaudeSession(sandbox).turn("We deploy with Nomad.", "Noted.")
        sandbox.flush()
        assert sandbox.json("search", "deploy")
        sandbox.run("stop")
        assert worker.stdout.read() == ""
