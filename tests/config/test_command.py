import pytest
from click.testing import CliRunner

from remora import RemoraError
from remora.cli import cli
from remora.config.core import PrivacyRule
from remora.config.loading import user_settings


@pytest.fixture
def config(sandbox, monkeypatch):
    monkeypatch.setenv("REMORA_HOME", str(sandbox.home.root))
    return lambda *words: CliRunner().invoke(cli, ["config", *words], standalone_mode=False, catch_exceptions=False)


@pytest.mark.parametrize(
    ("key", "typed", "value"),
    [
        ("capture.enabled", "false", False),
        ("notes.compaction_facts", "true", True),
        ("recall.max_tokens", "300", 300),
        ("backend.min_score", "0.25", 0.25),
        ("log.level", "debug", "debug"),
        ("backend.password", "007", "007"),
        ("backend.password", '-a"\\ #\n[log]', '-a"\\ #\n[log]'),
        ("backend.api_key", "env://SHOP_KEY", "env://SHOP_KEY"),
        ("privacy.rules", '[{folder = "~/客户", mode = "off"}]', (PrivacyRule("off", folder="~/客户"),)),
    ],
)
def test_a_setting_is_saved_and_removed(sandbox, config, key, typed, value):
    table, name = key.split(".")
    before = user_settings(sandbox.home)
    assert config("set", key, typed).output == ""
    assert getattr(getattr(user_settings(sandbox.home), table), name) == value
    config("unset", key)
    assert user_settings(sandbox.home) == before


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["set", "capture.enable", "false"], "no such setting"),
        (["unset", "capture"], "no such setting"),
        (["set", "capture.enabled", ""], "takes true or false"),
        (["set", "recall.max_tokens", "-1"], "greater"),
        (["set", "retention.days", "1,000"], "takes a number"),
        (["set", "sync.projects", "~/shop"], "takes a TOML list"),
    ],
)
def test_nonsense_is_refused_and_not_saved(sandbox, config, words, cause):
    before = sandbox.home.config.read_bytes()
    with pytest.raises(RemoraError, match=cause):
        config(*words)
    assert sandbox.home.config.read_bytes() == before
