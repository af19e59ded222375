"""Change the user's config.toml, keeping their comments."""

from collections.abc import Mapping

import tomlkit

from remora.base import files
from remora.base.home import Home
from remora.config.loading import user_settings
from remora.config.settings import Settings
from remora.config.validation import validate


def update(home: Home, values: Mapping[str, object]) -> None:
    """Set dotted keys such as `embedding.model`; None removes a key. An invalid result is not saved."""
    user_settings(home)
    before = home.config.read_text("utf-8-sig") if home.config.exists() else ""
    document = tomlkit.parse(before)
    for key, value in values.items():
        section, _, name = key.partition(".")
        if value is None:
            document.get(section, {}).pop(name, None)
        else:
            document.setdefault(section, tomlkit.table())[name] = value
    validate(document.unwrap(), Settings, str(home.config))
    if (after := tomlkit.dumps(document)) != before:
        home.make()
        files.write_atomically(home.config, after.encode())
        user_settings(home)  # into the cache, or the worker would import pydantic and keep its 9 MB
