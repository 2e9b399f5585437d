"""The LaTeX in a file that would be shown as it was typed, and not as its author meant."""

import re
from collections.abc import Collection, Iterator

from backprop_tutor.banks.reading.faults import Fields, Items, Place, folded
from backprop_tutor.notation.markup.latex import Unshowable, read_latex
from backprop_tutor.notation.markup.spans import has_markup, spans
from backprop_tutor.notation.placeholders import placeholders

_PROSE = (
    *("text", "prompt", "options", "lines", "table", "hint", "why", "says", "did", "meaning"),
    *("title", "course", "instructions", "glossary", "label", "x_label", "y_label"),
)
_LOOSE_LATEX = re.compile(r"(?<![\w:\\])\\(?:[A-Za-z]{2,}|[(\[])|\$\$")
_LONGEST_QUOTE = 40


def texts(place: Place, fields: Collection[str], field: str = "") -> Iterator[tuple[str, Place]]:
    """Whatever is written under any of the fields, however deep."""
    node = place.node
    if isinstance(node, Fields):
        for key in node:
            yield from texts(place.at(key), fields, field if field == "glossary" else folded(key))
    elif isinstance(node, Items):
        for index in range(len(node)):
            yield from texts(place.at(index), fields, field)
    elif isinstance(node, str) and field in fields:
        yield node, place


def check_markup(place: Place) -> None:
    code = set(_lines_of_code(place.node))
    for text, here in texts(place, _PROSE):
        if has_markup(text) and text not in code:
            _check(text, here)


def _lines_of_code(node: object) -> Iterator[object]:
    if isinstance(node, dict):
        fields = {folded(key): value for key, value in node.items()}
        if str(fields.get("code")).lower() == "true" and isinstance(fields.get("lines"), list):
            yield from map(str, fields["lines"])
        yield from (
            line for key in ("questions", "parts") for line in _lines_of_code(fields.get(key))
        )
    elif isinstance(node, list):
        yield from (line for item in node for line in _lines_of_code(item))


def _with_numbers(source: str) -> str:
    maths = rf"\({source}\)"
    for found in reversed(placeholders(maths)):
        maths = f"{maths[: found.start]}{{1}}{maths[found.end :]}"
    return maths[2:-2]


def _check(text: str, place: Place) -> None:
    for span in spans(text):
        if span.kind in ("maths", "display"):
            try:
                read_latex(_with_numbers(span.text))
            except Unshowable as reason:
                quoted = " ".join(span.typed.split())
                quoted = quoted[:_LONGEST_QUOTE] + "…" * (len(quoted) > _LONGEST_QUOTE)
                place.report(f"{quoted} cannot be typeset, and is shown as typed: {reason}")
        elif span.kind == "words" and (loose := _LOOSE_LATEX.search(span.typed)):
            cure = "Put maths between $ and $, and write **bold** and `code` so"
            message = (
                f"{loose[0][:_LONGEST_QUOTE]} is not inside a formula, so it is shown as typed"
            )
            place.report(f"{message}. {cure}", is_warning=True)
