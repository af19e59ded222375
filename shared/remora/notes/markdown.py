"""A note's file: YAML front matter, then the text."""

import re
from typing import Any

import yaml

FRONT_MATTER = re.compile(r"\A---[ \t]*\n(.*?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)


class BrokenFrontMatter(ValueError):
    def __init__(self, cause: str, text: str) -> None:
        super().__init__(cause)
        self.text = text


def parse(text: str) -> tuple[dict[str, Any], str]:
    if not (match := FRONT_MATTER.match(text)):
        return {}, text.strip()
    body = text[match.end() :].strip()
    try:
        attributes = yaml.safe_load(match[1]) or {}
    except (yaml.YAMLError, RecursionError, ValueError):
        raise BrokenFrontMatter("its front matter is not valid YAML", body) from None
    if not isinstance(attributes, dict):
        raise BrokenFrontMatter("its front matter is not a list of `key: value` lines", text.strip())
    return {str(key): value for key, value in attributes.items()}, body


def compose(attributes: dict[str, Any], content: str) -> str:
    return f"---\n{yaml.safe_dump(attributes, allow_unicode=True, sort_keys=False)}---\n{content}\n"
