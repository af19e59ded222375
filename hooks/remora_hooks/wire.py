"""JSON through the C module alone; importing `json` would double a hook's run time."""

import _json


class _Plain:
    strict = False
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


def read_object(raw: bytes) -> dict[str, object]:
    """Parse one JSON object, or raise ValueError."""
    text = raw.decode("utf-8", "replace").lstrip("\ufeff \t\r\n")
    if not text:
        raise ValueError("it is empty")
    try:
        value = _json.make_scanner(_Plain)(text, 0)[0]  # type: ignore[arg-type]
    except (StopIteration, RecursionError, SystemError, ValueError):
        # SystemError is how the scanner fails when `json.decoder` is not loaded.
        raise ValueError("it is not valid JSON") from None
    if not isinstance(value, dict):
        raise ValueError("it is not a JSON object")
    return value


def write(value: object) -> str:
    """Encode strings, integers, booleans and dicts of them, as ASCII."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{write(key)}:{write(item)}" for key, item in value.items()) + "}"
    if isinstance(value, str):
        return _json.encode_basestring_ascii(value)
    return str(value).lower()
