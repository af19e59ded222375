"""Real technical prose for filling a store: the comments and docstrings of the Python that runs the benchmark."""

import random
import re
import sysconfig
from collections.abc import Iterator
from pathlib import Path

PROSE = re.compile(r'"""(.+?)"""|((?:^[ \t]*#[^\n]*\n)+)', re.DOTALL | re.MULTILINE)
WORD = re.compile(r"\b[a-z]{2,}\b")


def paragraphs(count: int) -> list[str]:
    """So many distinct paragraphs, the same ones on each run, in runs that belong together."""
    found: dict[str, None] = {}
    for paragraph in _all():
        found[paragraph] = None
        if len(found) == count:
            break
    return list(found)


def _all() -> Iterator[str]:
    for root in map(Path, (sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"))):
        files = sorted(root.rglob("*.py"))
        random.Random(0).shuffle(files)
        for path in files:
            for docstring, comment in PROSE.findall(path.read_text("utf-8", "replace")):
                for paragraph in (docstring or comment.replace("#", "")).split("\n\n"):
                    text = " ".join(paragraph.split())
                    if len(WORD.findall(text)) >= 5 and len(text) <= 2000:
                        yield text
