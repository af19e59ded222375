"""Follow a JSON Lines file that may be truncated, replaced, or end in half a line."""

import json
import os
import zlib
from collections.abc import Iterator
from typing import Any, BinaryIO

import orjson

FINGERPRINT_BYTES = 4096
# What a record of an unexpected shape makes a reader raise.
MALFORMED = (AttributeError, IndexError, KeyError, TypeError, ValueError)


def parse(raw: bytes | str) -> dict[str, Any] | None:
    """One JSON object, or None if it is damaged."""
    try:
        record = orjson.loads(raw)
    except orjson.JSONDecodeError:
        # JavaScript writes half a surrogate pair when it cuts an emoji, and orjson refuses that.
        try:
            text = raw if isinstance(raw, str) else raw.decode("utf-8-sig", "replace")
            record = json.loads(text)
        except (ValueError, RecursionError):
            return None
    return record if isinstance(record, dict) else None


def bookmark(file: BinaryIO, offset: int) -> list[int]:
    """An offset, with a fingerprint of the file's start and of the bytes before the offset."""
    size = min(offset, FINGERPRINT_BYTES)
    seen = os.pread(file.fileno(), size, 0) + os.pread(file.fileno(), size, offset - size)
    return [offset, zlib.crc32(seen)]


def resume_at(file: BinaryIO, saved: list[int] | None) -> int:
    """The bookmark's offset, or 0 if this is no longer the file that was read."""
    return saved[0] if saved and bookmark(file, saved[0]) == saved else 0


def follow(file: BinaryIO, offset: int) -> Iterator[tuple[int, int, dict[str, Any] | None]]:
    """Yield (start, end, record) for each whole line; the record is None if the line is damaged."""
    file.seek(offset)
    for line in file:
        if not line.endswith(b"\n"):
            return
        start, offset = offset, offset + len(line)
        if not line.isspace():
            yield start, offset, parse(line)
