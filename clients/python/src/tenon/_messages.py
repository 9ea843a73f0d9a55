"""Rewrites a job's messages, which name options as flags, to name Python's keywords."""

import re

from ._options import CHOICES, OPTIONS

# A flag, with the verb that may offer it and the word that may be its value.
_FLAG = re.compile(
    r"(?<![^\s(])((?:[Pp]ass|[Gg]ive|[Aa]dd|or) )?--([a-z][a-z0-9-]*)"
    r"(?: (?!--)('[^']*'|[^\s;]*[^\s;,.)]))?"
)
# After a verb, any other word is a value.
_PROSE = {"a", "and", "as", "for", "if", "in", "leaves", "left", "on", "or", "to", "with"}


def with_keywords(message: str) -> str:
    return _FLAG.sub(_keyword, message)


def _keyword(found: re.Match[str]) -> str:
    verb, flag, word = found.groups("")
    if flag not in OPTIONS:
        return found[0]
    keyword, kind = OPTIONS[flag]
    rest = word and f" {word}"
    if kind == "SWITCH":
        return f"{verb}{keyword}=True{rest}"
    if not word or not _is_value(word, kind, verb):
        return verb + keyword + rest
    return f"{verb}{keyword}={_literal(word, kind)}"


def _is_value(word: str, kind: str, verb: str) -> bool:
    if kind == "PAIRS":
        return "=" in word
    if not re.fullmatch("[a-z]+", word) or word in CHOICES:
        return True
    return bool(verb) and word not in _PROSE


def _literal(word: str, kind: str) -> str:
    text = word.strip("'")
    if kind in ("WHOLE", "NUMBER"):
        return text
    if kind == "PAIRS":
        column, _, wanted = text.rpartition("=")
        return repr({column: wanted})
    return repr(text.split(",") if kind == "NAMES" and "," in text else text)
