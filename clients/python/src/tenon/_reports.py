"""A job's report for a person: a sentence, a table and the warnings, as text or as HTML."""

import re
from html import escape
from typing import Any

from ._http import Json

_FATES = ["rows", "matched", "unmatched", "duplicate", "late", "invalid", "censored", "filtered"]
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """A terminal would obey control and direction characters in users' values."""
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _summary(report: Json) -> tuple[str, list[list[Any]]]:
    if "pairs" in report:
        sides = [
            [side, *(report[side][fate] for fate in _FATES)] for side in ("leader", "follower")
        ]
        title = f"Joined {report['pairs']:,} pairs and {report['negatives']:,} negatives."
        return title, [["", *_FATES], *sides]
    if "steps" in report:
        steps = [[s["name"], s["kind"], s["found"], f"{s['share']:.1%}"] for s in report["steps"]]
        title = f"Built {report['rows']:,} rows of {len(report['columns']):,} columns."
        return title, [["step", "kind", "found", "share"], *steps]
    if "auc" in report:
        entities = report.get("entities", {})
        measured = {
            "training": report,
            "held out": report.get("holdout"),
            "training, with entities": entities.get("training"),
            "held out, with entities": entities.get("holdout"),
        }
        figures = [
            [
                name,
                each["rows"],
                f"{each['loss']:.4f}",
                f"{each['auc']:.4f}" if "auc" in each else "",
            ]
            for name, each in measured.items()
            if each
        ]
        title = f"Trained {report['rounds']:,} rounds on {', '.join(report['features'])}."
        return title, [["", "rows", "log loss", "AUC"], *figures]
    return f"Scored {report['rows']:,} rows.", []


def _cells(row: list[Any]) -> list[str]:
    return [f"{cell:,}" if isinstance(cell, int) else cell for cell in row]


def _warnings(report: Json) -> list[str]:
    return [f"Warning: {warning}" for warning in report.get("warnings", [])]


def text(report: Json) -> str:
    title, table = _summary(report)
    rows = [_cells(row) for row in table]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows
    ]
    return printable("\n".join([title, *lines, *report.get("remarks", []), *_warnings(report)]))


def html(report: Json) -> str:
    def tags(tag: str, texts: list[str]) -> str:
        return "".join(f"<{tag}>{escape(each)}</{tag}>" for each in texts)

    title, table = _summary(report)
    rows = (f"<tr>{tags('td' if at else 'th', _cells(row))}</tr>" for at, row in enumerate(table))
    return f"{tags('p', [title])}<table>{''.join(rows)}</table>{tags('p', _warnings(report))}"
