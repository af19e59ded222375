"""A note's file: YAML front matter, then the text."""

import json
import re
from typing import Any

import yaml

FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$\n?", re.DOTALL | re.MULTILINE)
UNCLOSED = re.compile(r"\A\s*---[ \t]*\n(?=\w+:)")
MAX_FRONT_MATTER_CHARACTERS = 65_536
MAX_DEPTH = 16
LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class BrokenFrontMatter(ValueError):
    def __init__(self, cause: str, text: str) -> None:
        super().__init__(f"its front matter {cause}")
        self.text = text


def parse(text: str) -> tuple[dict[str, Any], str]:
    """The front matter as JSON data, and the text."""
    if not (match := FRONT_MATTER.match(text)):
        if opening := UNCLOSED.match(text):
            raise BrokenFrontMatter("has no closing `---` line", text[opening.end() :].strip())
        return {}, text.strip()
    body = text[match.end() :].strip()
    try:
        _check_size(match[1])
        attributes = json.loads(json.dumps(yaml.load(match[1], LOADER) or {}, default=str))
    except yaml.MarkedYAMLError as error:
        line = text.count("\n", 0, match.start(1)) + 1 + (error.problem_mark.line if error.problem_mark else 0)
        raise BrokenFrontMatter(f"is not valid YAML near line {line}", body) from None
    except OverflowError as error:
        raise BrokenFrontMatter(str(error), body) from None
    except (yaml.YAMLError, ValueError, TypeError):
        raise BrokenFrontMatter("is not valid YAML", body) from None
    if not isinstance(attributes, dict):
        raise BrokenFrontMatter("is not a list of `key: value` lines", text.strip())
    return attributes, body


def compose(attributes: dict[str, Any], content: str) -> str:
    plain = json.loads(json.dumps(attributes))  # a list that occurs twice would be written as an alias
    return f"---\n{yaml.safe_dump(plain, allow_unicode=True, sort_keys=False)}---\n{content}\n"


def _check_size(front_matter: str) -> None:
    if len(front_matter) > MAX_FRONT_MATTER_CHARACTERS:
        raise OverflowError(f"is over the limit of {MAX_FRONT_MATTER_CHARACTERS:,} characters")
    depth = 0
    for event in yaml.parse(front_matter, LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise OverflowError(f"is nested more than {MAX_DEPTH} deep")
        if isinstance(event, yaml.AliasEvent):  # a few lines of them can stand for gigabytes
            raise OverflowError("uses a YAML alias (quote a value that starts with *)")
