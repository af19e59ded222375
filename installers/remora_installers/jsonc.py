"""Give a JSON text a new value, keeping the comments and layout of all that stays."""

import json
import re
from dataclasses import dataclass
from typing import Any

from json5.dumper import ModelDumper, dumps
from json5.loader import ModelLoader, loads
from json5.model import Comment, JSONArray, JSONObject

# Strings and comments, and as a group the start of a comment that never ends.
OPEN_COMMENT = re.compile(r"""(["'])(?:(?!\1)[^\\]|\\.)*+\1?|//[^\n]*|/\*.*?\*/|(?P<open>/\*)""", re.DOTALL)


def parse(text: str) -> Any:
    # The parser's time doubles with each line after such a start.
    if any(match["open"] for match in OPEN_COMMENT.finditer(text)):
        raise ValueError("a /* comment is never closed")
    return loads(text)


def rewrite(text: str, value: dict[str, Any]) -> str:
    # The parser takes a CR for part of the comment before it.
    newline = "\r\n" if text.count("\r\n") == text.count("\n") > 0 else "\n"
    text = text.replace(newline, "\n")
    indent = re.search(r"^[ \t]+(?=\")", text, re.MULTILINE)
    model = loads(text, loader=ModelLoader())
    model.value = _Editor(indent[0] if indent else "  ").edit(model.value, loads(text), value, 0)
    return str(dumps(model, dumper=ModelDumper())).replace("\n", newline)  # type: ignore[arg-type]


@dataclass
class _Editor:
    indent: str

    def edit(self, node: Any, old: Any, new: Any, depth: int) -> Any:
        if old == new:
            return node
        if isinstance(old, dict) and isinstance(new, dict):
            self._edit_object(node, old, new, depth + 1)
        elif isinstance(old, list) and isinstance(new, list):
            self._edit_array(node, old, new, depth + 1)
        else:
            fresh = self._node(new, depth)
            fresh.wsc_before, fresh.wsc_after = node.wsc_before, node.wsc_after
            return fresh
        return node

    def _edit_object(self, node: Any, old: dict[str, Any], new: dict[str, Any], depth: int) -> None:
        names = [key.name if hasattr(key, "name") else key.characters for key in node.keys]
        for index, name in reversed(list(enumerate(names))):
            if name not in new:
                _remove(node, index)
            elif name not in names[index + 1 :]:  # of a repeated key, the last counts
                node.values[index] = self.edit(node.values[index], old[name], new[name], depth)
        for name in new:
            if name not in old:
                self._append(node, name, new[name], depth)

    def _edit_array(self, node: JSONArray, old: list[Any], new: list[Any], depth: int) -> None:
        if len(old) == len(new):
            node.values[:] = [self.edit(*each, depth) for each in zip(node.values, old, new, strict=True)]
            return
        kept = 0
        for item in old:
            if new[kept : kept + 1] == [item]:
                kept += 1
            else:
                _remove(node, kept)
        for item in new[kept:]:
            self._append(node, None, item, depth)

    def _append(self, node: Any, name: str | None, value: Any, depth: int) -> None:
        closing = _closing(node)
        tail = _text(closing)
        comments = tail.rstrip()
        closing.clear()
        first = last = self._node(value, depth)
        if name is not None:
            first, last.wsc_before = self._node(name, depth), [" "]
            node.keys.append(first)
        first.wsc_before = [f"{comments}\n{self.indent * depth}"]
        node.values.append(last)
        _closing(node).append(tail[len(comments) :] if len(node.values) > 1 else f"\n{self.indent * (depth - 1)}")

    def _node(self, value: Any, depth: int) -> Any:
        text = json.dumps(value, indent=self.indent, ensure_ascii=False).replace("\n", f"\n{self.indent * depth}")
        return loads(text, loader=ModelLoader()).value


def _remove(node: Any, index: int) -> None:
    """Comments around the item stay."""
    heads = node.keys if isinstance(node, JSONObject) else node.values
    before = _text(node.leading_wsc if index == 0 else []) + _text(heads[index].wsc_before)
    after = _text(node.values.pop(index).wsc_after)
    if heads is not node.values:
        del heads[index]
    if index == 0:
        node.leading_wsc = []
    if not node.values and node.trailing_comma:
        after += _text(node.trailing_comma.wsc_after)
        node.trailing_comma = None
    following = heads[index].wsc_before if index < len(heads) else _closing(node)
    rest = (after.rstrip() if index < len(heads) and not after.strip() else after) + _text(following)
    # A line comment needs its line to end.
    joined = (before if "//" in before and not rest.startswith("\n") else before.rstrip()) + rest
    following[:] = [joined if node.values or joined.strip() else ""]


def _closing(node: Any) -> list[str | Comment]:
    """The white space and comments before the closing bracket."""
    last = node.trailing_comma or (node.values[-1] if node.values else None)
    found: list[str | Comment] = last.wsc_after if last else node.leading_wsc
    return found


def _text(parts: list[str | Comment]) -> str:
    return "".join(part if isinstance(part, str) else part.value for part in parts)
