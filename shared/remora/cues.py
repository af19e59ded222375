"""Wording that marks a standing instruction, a question or a change of fact."""

import functools
import re
from collections.abc import Set

from remora.terms import terms

# An instruction is short, or comes at one end of a long prompt.
EDGE_CHARACTERS = 400
MAX_READ_CHARACTERS = 4000

# Looking for these is much cheaper than the pattern, and most text has none.
INSTRUCTION_HINTS = ("always", "never", "now on", "forward", "future", "rule", "prefer", "remember", "ever", "must")
INSTRUCTION = (
    r"(?:^|[.,:;!\n(-]|\b(?:and|but|please|we|you|i|should|must|to|is|are))\s*(?:always|never)\b(?! ?mind)"
    r"|\bfrom now on\b|\bgoing forward\b|\bin (?:the )?future\b|\b(?:house|new|general|team|one|standing) rule\b"
    r"|\brule(?: for [\w ]{1,20})?:|\b(?:i|we) (?:\w+ )?prefer\b|\bremember(?::| that| to)|\bdo(?:n.?t| not) ever\b"
    r"|\b(?:whenever|every time) (?:you|we)\b|\b(?:every|all|any) [\w -]{1,40} must\b"
)
# Chinese, Japanese and Korean for "from now on", "always" and "never".
UNSPACED_INSTRUCTIONS = (
    *("以后", "今后", "从现在", "一律", "永远", "始终", "务必", "记住", "禁止", "统一用", "都要", "都用"),
    *("今後", "これからは", "必ず", "常に", "絶対に"),
    *("앞으로", "항상", "절대", "반드시"),
)
CHANGE = (
    r"\b(?:no longer|any ?more|instead of|from now on|(?:is|are|it's) now|now (?:uses?|runs?|lives?|goes)"
    r"|switch(?:ed|ing)?|mov(?:ed|ing)|migrat(?:ed|ing)|renam(?:ed?|ing)|replac(?:ed?|es|ing)|chang(?:ed?|ing)"
    r"|bump(?:ed)?|raised?|lower(?:ed)?|increased?|reduced?|dropp(?:ed|ing)|revert(?:ed)?|(?:up|down)graded?)\b"
    r"|改成|改为|改用|换成|不再|迁移|変更|移行|변경|바꿨"
)
DENIAL = r"\b(?:no|not|cannot)\b|n['’]t\b"
SENTENCE_END = r"[.!?]\s|[\n。]"

_compiled = functools.cache(re.compile)


def instructs(text: str) -> bool:
    """Whether a user's words lay down a rule for later."""
    if len(text) > 2 * EDGE_CHARACTERS:
        text = f"{text[:EDGE_CHARACTERS]} {text[-EDGE_CHARACTERS:]}"
    if not text.isascii() and any(map(text.__contains__, UNSPACED_INSTRUCTIONS)):
        return True
    text = text.lower()
    return any(map(text.__contains__, INSTRUCTION_HINTS)) and _compiled(INSTRUCTION).search(text) is not None


def asks(text: str) -> bool:
    return text.rstrip().endswith(("?", "？"))


def denies(text: str) -> bool:
    return _compiled(DENIAL).search(text.lower()) is not None


def changes(text: str, about: Set[str]) -> bool:
    """Whether a sentence says that something is different now, and holds one of the terms."""
    sentences = _compiled(SENTENCE_END).split(text[:MAX_READ_CHARACTERS])
    return any(not about.isdisjoint(terms(each)) and _compiled(CHANGE).search(each.lower()) for each in sentences)
