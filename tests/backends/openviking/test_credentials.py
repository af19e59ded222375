"""Which credentials go to which server, and what the installer does with them."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from remora.backends import registry
from remora.backends.base import Denied
from remora.backends.openviking import credentials
from remora.backends.openviking.client import Client
from remora.config.backend import BackendSettings
from remora.errors import RemoraError
from tests.support.openviking import ROOT_KEY

URL, OTHER = "http://127.0.0.1:1933", "http://127.0.0.1:1934"
FILE = {"url": f"{URL}/", "api_key": "file-key", "account": "acme", "extra_headers": {"X-Team": "blue"}}


def write_file(content):
    path = registry.ovcli_path()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return path


@pytest.mark.parametrize(
    ("settings", "variables", "key"),
    [
        ({"url": URL}, {}, "file-key"),
        ({"url": URL}, {"API_KEY": "env-key"}, "env-key"),
        ({"url": URL, "api_key": "own-key"}, {"API_KEY": "env-key"}, "own-key"),
        ({"url": URL}, {"URL": OTHER, "API_KEY": "env-key"}, "file-key"),
        ({"url": OTHER}, {"URL": OTHER}, None),
        ({"url": OTHER}, {"URL": OTHER, "API_KEY": "env-key"}, "env-key"),
    ],
)
def test_a_key_goes_only_to_its_own_server(settings, variables, key, monkeypatch):
    write_file(FILE)
    for name, value in variables.items():
        monkeypatch.setenv(f"OPENVIKING_{name}", value)
    resolved = credentials.resolve(BackendSettings(**settings))
    assert (resolved.url, resolved.headers.pop("X-API-Key", None)) == (settings["url"], key)
    assert resolved.headers == ({"X-OpenViking-Account": "acme", "X-Team": "blue"} if resolved.url == URL else {})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it(encoding):
    write_file((json.dumps(FILE, indent=1).replace("\n", "\r\n") + "\r\n").encode(encoding))
    assert credentials.resolve(BackendSettings(url=URL)).headers["X-API-Key"] == "file-key"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"api_key": "s3cr3t",}', "not valid JSON"),
        (b"[]", "a JSON object"),
        ({"api_key": "s3cr3t\nX: y"}, "cannot carry"),
        ({"extra_headers": ["s3cr3t"]}, "an object of strings"),
        ({"timeout": "soon"}, "number of seconds"),
    ],
)
def test_a_bad_file_says_why_and_shows_no_key(content, cause):
    write_file(content)
    with pytest.raises(RemoraError, match=cause) as raised:
        credentials.resolve(BackendSettings(url=URL))
    assert "s3cr3t" not in str(raised.value)


def test_another_servers_credentials_are_kept_aside():
    path = write_file(FILE | {"output": "table"})
    copy = credentials.save(OTHER, api_key=None)
    assert json.loads(path.read_text()) == {"url": OTHER, "output": "table"}
    assert json.loads(type(path)(copy).read_text())["api_key"] == "file-key"


def test_the_installer_offers_checks_and_merges(server, sandbox):
    url = server.settings()["url"]
    path = write_file(before := {"url": url, "output": "table", "plugin": {"theirs": 1}})
    install = ("install", "--harness", "zcode", "--no-model")
    offered = sandbox.run(*install).stdout
    assert ("Backend: local" in offered, f"--openviking-url {url}" in offered) == (True, True)

    choosing = (*install, "--openviking-url", url, "--api-key-env", "MY_KEY")
    for key, cause in (("dummy-wrong-key", "does not accept the key"), (ROOT_KEY, "use a user's key")):
        refused = sandbox.run(*choosing, env={"MY_KEY": key}, check=False)
        assert (refused.returncode, cause in refused.stderr, key in refused.stderr) == (1, True, False)
    assert (json.loads(path.read_text()), "backend" in sandbox.home.config.read_text()) == (before, False)

    assert f"Backend: OpenViking at {url}" in sandbox.run(*choosing, env={"MY_KEY": server.key}).stdout
    assert (json.loads(path.read_text()), path.stat().st_mode & 0o777) == (before | {"api_key": server.key}, 0o600)
    assert sandbox.holds(server.key) == []
    assert f"the backend: OpenViking at {url}" in sandbox.json("status")["text_goes_to"]


@contextlib.contextmanager
def other_server(mode, *, alias=True):
    """A test run has one real server, in api_key mode. This answers as one in another mode, or an older one."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = 200, {"status": "ok", "healthy": True, "auth_mode": mode, "result": {}}
            if self.path != "/health" and not alias:
                status, body = 400, {"status": "error", "error": {"code": "INVALID_URI", "message": "Invalid scope"}}
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, args=(0.01,), daemon=True).start()
        yield BackendSettings(url=f"http://127.0.0.1:{listener.server_port}")
        listener.shutdown()


def check(settings, **given):
    with contextlib.closing(Client(credentials.resolve(settings, **given))) as client:
        return client.check()


def test_other_modes_and_an_old_server():
    with other_server("dev") as settings:
        assert check(settings).endswith("dev mode")
    with other_server("trusted") as settings:
        assert check(settings, account="acme", user="ann").endswith("trusted mode")
        with pytest.raises(Denied, match="set `account` and `user`"):
            check(settings)
    with other_server("dev", alias=False) as settings, pytest.raises(Denied, match="does not know viking://~"):
        check(settings)
