"""Calls to the functions in worksheet.typ, and text for them. Text travels in string literals."""

from collections.abc import Iterable, Iterator

from backprop_tutor.exports.pdf.typst_maths import typst_maths
from backprop_tutor.exports.prose import printable, runs
from backprop_tutor.exports.typesetting import typst_string
from backprop_tutor.notation.markup.latex import Unshowable, read_latex
from backprop_tutor.notation.markup.spans import Stretch, spans

_GREEK_AS_IN_FORMULAS = {ord("α") + at: ord("𝛼") + at for at in range(25)}
_SET_AS = {"text": "", "variable": "emph", "subscript": "sub", "superscript": "super"}


def call(function: str, *args: str) -> str:
    return f"{function}({', '.join(args)})"


def array(items: Iterable[str]) -> str:
    return f"({''.join(f'{item}, ' for item in items)})"


def flag(value: bool) -> str:
    return str(value).lower()


def joined(items: Iterable[str]) -> str:
    return "{" + "\n".join(items) + "}"


def literal(text: str) -> str:
    return typst_string(printable(text))


def maths(source: str, *, may_overflow: bool = False) -> str:
    typeset = f"maths(${source}$)"
    return call("fitted", typeset) if may_overflow else typeset


def prose(text: str, *, finds_symbols: bool = True) -> str:
    """Where it `finds_symbols`, a letter such as x is set as in a formula."""
    pieces = (
        call("strong", piece) if span.is_bold else piece
        for span in spans(text.expandtabs(4))
        for piece in _pieces(span, finds_symbols and not span.is_bold)
    )
    return f"words[{''.join(f'#{piece};' for piece in pieces)}]"


def _pieces(span: Stretch, finds_symbols: bool) -> Iterator[str]:
    if span.kind == "words":
        for at, paragraph in enumerate(span.text.split("\n\n")):
            yield from ["parbreak()"] * (at > 0)
            for role, run in runs(paragraph) if finds_symbols else [("text", paragraph)]:
                shown = run.translate(_GREEK_AS_IN_FORMULAS) if role == "variable" else run
                yield call(_SET_AS[role], literal(shown))
    elif span.kind in ("code", "listing"):
        yield call("raw" if span.kind == "code" else "listing", literal(span.text))
    else:
        try:
            source = typst_maths(read_latex(span.text))
        except Unshowable:
            typed = call("raw", literal(span.typed))
            yield call("block", typed) if span.is_block else typed
        else:
            yield f"displayed($ {source} $)" if span.is_block else f"(${source}$)"
