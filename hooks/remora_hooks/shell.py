"""Which files a shell line would read. It errs towards none: a wrong denial blocks real work."""

import re
from collections.abc import Iterator

READERS = {
    *("cat", "bat", "head", "tail", "less", "more", "nl", "tac", "wc", "od", "xxd", "hexdump", "strings"),
    *("file", "stat", "cp", "mv", "diff", "cmp", "sort", "uniq", "cut", "base64", "open", "source", "."),
    *("vi", "vim", "nvim", "nano", "md5sum", "sha256sum"),
}
LISTERS = {"ls", "tree", "du", "cd", "eza"}
# Their first operand is a pattern or a program, unless an option supplies it.
SEARCHERS = {"grep", "egrep", "fgrep", "rg", "ag", "ack", "fd"}
FILTERS = {"sed", "awk", "jq"}
PATTERN_OPTIONS = re.compile(r"-[a-zA-Z]*[ef]|--regexp|--expression|--file")
# Any long option may take a value. Skipping a word too many only lets a line through.
VALUE_OPTIONS = re.compile(r"-[a-zA-Z]*[ABCDMTdgjmt]|--[\w-]+")
WRAPPERS = {"sudo", "env", "command", "exec", "time", "timeout", "nice", "nohup", "xargs", "{", "!"}
KEYWORDS = {"if", "then", "else", "elif", "while", "until", "do"}
SHELLS = {"sh", "bash", "zsh", "dash"}
MAX_NESTING = 4

TOKEN = re.compile(
    r"""(?P<comment>\#[^\n]*)
      | <<-?[ \t]*['"\\]?(?P<here>\w+)['"]?
      | (?P<redirect><<<|\d?[<>]+&?)
      | (?P<end>[;&|()`\n])
      | \\\n
      | (?P<word>(?:'[^']*+'|"(?:[^"\\]|\\.)*+"|\\.|[^\s;&|()`<>'"\\])++)""",
    re.VERBOSE | re.DOTALL,
)
QUOTED = re.compile(r"""'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)""", re.DOTALL)
SUBSTITUTION = re.compile(r"\$\(([^()]*)\)")


def file_accesses(line: str, depth: int = 0) -> Iterator[tuple[str, str]]:
    """Yield (the kind of access, the path): the kind is `read`, `list` or `search`."""
    if depth > MAX_NESTING:
        return
    words: list[str] = []
    redirect = here = ""
    position = 0
    while token := TOKEN.search(line, position):
        position = token.end()
        if word := token["word"]:
            if word.startswith('"'):
                for inner in SUBSTITUTION.findall(word):
                    yield from file_accesses(inner, depth + 1)
            word = QUOTED.sub(lambda quoted: "".join(filter(None, quoted.groups())), word)
            if redirect == "<":
                yield "read", word
            elif not redirect:
                words.append(word)
            redirect = ""
        elif token["end"]:
            yield from _operands(words, depth)
            words = []
            if here and token["end"] == "\n":
                end = re.compile(rf"^\t*{here}$", re.MULTILINE).search(line, position)
                position, here = end.end() if end else len(line), ""
        else:
            redirect, here = token["redirect"] or "", token["here"] or here
    yield from _operands(words, depth)


def _operands(words: list[str], depth: int) -> Iterator[tuple[str, str]]:
    start = next((index for index, word in enumerate(words) if not _is_prefix(word)), None)
    if start is None:
        return
    program, arguments = words[start].rpartition("/")[2], words[start + 1 :]
    if program in SHELLS and len(arguments) > 1 and re.fullmatch(r"-\w*c", arguments[0]):
        yield from file_accesses(arguments[1], depth + 1)
    elif program in READERS or program in LISTERS:
        kind = "read" if program in READERS else "list"
        yield from ((kind, word) for word in arguments if not word.startswith("-"))
    elif program == "find":
        for word in arguments:
            if word.startswith("-"):
                break
            yield "list", word
    elif program in SEARCHERS or program in FILTERS:
        kind = "search" if program in SEARCHERS else "read"
        yield from ((kind, word) for word in _after_pattern(arguments))


def _is_prefix(word: str) -> bool:
    return word in WRAPPERS or word in KEYWORDS or bool(re.match(r"\w+=|-|\d", word))


def _after_pattern(arguments: list[str]) -> list[str]:
    operands, pattern_given = [], False
    remaining = iter(arguments)
    for word in remaining:
        if PATTERN_OPTIONS.fullmatch(word):
            pattern_given = True
            next(remaining, None)
        elif word.startswith(("--regexp=", "--expression=")) or word == "--files":
            pattern_given = True
        elif VALUE_OPTIONS.fullmatch(word):
            next(remaining, None)
            if word.startswith("--arg"):  # jq's takes a name and a value
                next(remaining, None)
        elif not word.startswith("-"):
            operands.append(word)
    # An address inside a later operand, as in a sed script, is text and not a path.
    return [word for word in operands[0 if pattern_given else 1 :] if word.startswith("viking:")]
