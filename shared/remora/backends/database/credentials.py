"""Take the password out of an address, so that no driver can quote it in an error."""

import dataclasses
from urllib.parse import unquote

from remora.backends import registry
from remora.config import secrets
from remora.config.backend import BackendSettings


def address(settings: BackendSettings) -> str:
    scheme, _, rest = settings.url.strip().partition("://")
    # Under another scheme, since SurrealDB's name carries its namespace too.
    bare = registry.name(dataclasses.replace(settings, url=f"postgresql://{rest}"))
    return f"{scheme.lower()}://{bare.partition('://')[2]}"


def password(settings: BackendSettings) -> str:
    """`backend.password`, or else the one in the URL."""
    if settings.password:
        return secrets.resolve(settings.password, "backend.password")
    if given := parameter(settings, "password"):
        return given
    found = registry.PASSWORD.search(registry.PASSWORD_PARAMETER.sub("", settings.url.strip()))
    return unquote(found[0][len(found[1]) + 1 : -1]) if found else ""


def parameter(settings: BackendSettings, name: str) -> str:
    """One of the URL's parameters that hold a password."""
    pairs = (text.rstrip("&").partition("=") for text in registry.PASSWORD_PARAMETER.findall(settings.url.strip()))
    return next((unquote(value) for key, _, value in pairs if key.lower() == name), "")
