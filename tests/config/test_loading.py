import subprocess
import sys

import pytest

from remora import RemoraError
from remora.base.home import Home
from remora.config import editing, secrets
from remora.config.loading import user_settings


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path)


@pytest.mark.parametrize("raw", [b"[recall]\nmax_tokens = 5", b"\xef\xbb\xbf[recall]\r\nmax_tokens = 5\r\n"])
def test_files_as_editors_save_them(home, raw):
    home.config.write_bytes(raw)
    assert user_settings(home).recall.max_tokens == 5


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"[recall]\nmax_token = 5", "recall.max_token: no such setting"),
        (b"[recall]\nmax_tokens = -1", "recall.max_tokens: Input should be greater"),
        (b"[recall]\nenabled = yes", "line 2"),
        (b'[[privacy.rules]]\nmode = "off"\nfolder = "work"', "must start with"),
        ("[recall]".encode("utf-16"), "not UTF-8"),
        (b"[retention]\ndays = true", "retention.days: Input should be a number"),
        (b"[retention]\ndays = 1.000", "retention.days: Input should be a number"),
        ("[recall]\nenabled\xa0= true".encode(), "line 2.*retype the no-break space"),
        ("[log]\nlevel = “info”".encode(), "line 2.*retype the left double quotation mark"),
        (b"a = " + b"[" * 100_000, "not valid TOML"),
        (b"#" * (2 << 20), "at most 1 MiB"),
    ],
    ids=["typo", "range", "syntax", "relative", "utf-16", "switch", "thousands", "space", "quotes", "deep", "huge"],
)
def test_errors_name_the_file_and_the_cause(home, raw, cause):
    home.config.write_bytes(raw)
    with pytest.raises(RemoraError, match=rf"config\.toml.*{cause}"):
        user_settings(home)


def test_a_link_to_a_missing_file_is_not_taken_for_no_rules(home):
    home.config.symlink_to("dotfiles/remora.toml")
    with pytest.raises(RemoraError, match="link to a file that is missing"):
        user_settings(home)


@pytest.mark.parametrize("by_hand", [True, False])
def test_a_validated_config_loads_again_without_pydantic(home, by_hand):
    if by_hand:
        home.config.write_text("[recall]\nmax_tokens = 5")
        user_settings(home)
    else:
        editing.update(home, {"recall.max_tokens": 5})
    program = (
        "import sys, remora.worker.events, remora.base.home as h, remora.config.loading as c;"
        "print(c.user_settings(h.Home.find(sys.argv[1])).recall.max_tokens, 'pydantic' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program, home.root], text=True) == "5 False\n"


def test_editing_keeps_comments_and_refuses_nonsense(home):
    home.config.write_text("# mine\n[recall]\nmax_tokens = 5 # few\n")
    editing.update(home, {"log.level": "debug"})
    with pytest.raises(RemoraError):
        editing.update(home, {"log.level": "loud"})
    assert home.config.read_text().startswith("# mine\n[recall]\nmax_tokens = 5 # few\n")
    assert user_settings(home).log.level == "debug"


def test_secrets_by_reference(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_KEY", "one")
    (tmp_path / "key").write_bytes(b"\xef\xbb\xbftwo\r\n")
    values = ["env://SHOP_KEY", f"file://{tmp_path}/key", "three"]
    assert [secrets.resolve(value, "a.key") for value in values] == ["one", "two", "three"]
    for broken in ("env://NO_SUCH_KEY", f"file://{tmp_path}/none"):
        with pytest.raises(RemoraError, match=r"a\.key"):
            secrets.resolve(broken, "a.key")


def test_a_relative_home_is_refused(sandbox):
    assert "absolute" in sandbox.run("sessions", env={"REMORA_HOME": "here"}, check=False).stderr
