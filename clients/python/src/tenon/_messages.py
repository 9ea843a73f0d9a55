"""Rewrites a job's messages, which name options as flags, to name Python's keywords."""

import re

from ._options import CHOICES, OPTIONS

# A quotation, which may be a user's data; or a flag, with the verb that may offer it and the word
# that may be its value.
_FLAG = re.compile(
    r"(?<!\w)'.*?'(?!\w)|"
    r"(?<![^\s(])((?:[Pp]ass|[Gg]ive|[Aa]dd|or) )?--([a-z][a-z0-9-]*)"
    r"(?: (?!--)('[^']*'|[^\s;]*[^\s;,.)]))?"
)
_UNKNOWN = re.compile(r"'[a-z]\w*' is not known here; (did you mean '\w+'|the fields are [\w, ]+)")
_OTHER_CHOICE = re.compile(rf"(\w='[a-z-]+' or )({'|'.join(CHOICES)})\b(?![=_])")
# After a verb, any other word is a value.
_PROSE = {"a", "and", "as", "for", "if", "in", "leaves", "left", "on", "or", "to", "with"}


def with_keywords(message: str) -> str:
    message = _UNKNOWN.sub(_snake_case, _FLAG.sub(_keyword, message))
    return _OTHER_CHOICE.sub(r"\1'\2'", message)


def _snake_case(found: re.Match[str]) -> str:
    return re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), found[0])


def _keyword(found: re.Match[str]) -> str:
    verb, flag, word = found.groups("")
    if flag not in OPTIONS:
        return found[0]
    keyword, kind = OPTIONS[flag]
    rest = word and f" {word}"
    if kind == "SWITCH" and verb:
        return f"{verb}{keyword}=True{rest}"
    if kind == "SWITCH" or not word or not _is_value(word, kind, verb):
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
