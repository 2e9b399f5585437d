"""Screens are lists of lines, already wrapped, so that their height is known before printing."""

import re
from collections.abc import Iterable, Sequence

from rich.text import Text

from backprop_tutor.notation.markup.plain import shown_spans
from backprop_tutor.notation.markup.spans import Stretch, has_markup
from backprop_tutor.terminal.console import WIDEST, console, text

Lines = list[Text]

_NO_BREAK = "\N{NO-BREAK SPACE}"
_SHORT_EQUATION = re.compile(r"(?<=\S) ([=≈]) (?=\S)")
_NARROWEST = 12


def width() -> int:
    """One short of the terminal's, as some terminals wrap a line that fills the last column."""
    return max(_NARROWEST, min(console().width - 1, WIDEST))


def flow(pieces: Iterable[Text], gap: str = " ", lead: Text | str = "", hang: str = "") -> Lines:
    """As many pieces on each line as fit. Later lines start with `hang`, or below the first."""
    most = width()
    lines = [Text.assemble(lead)]
    used = start = lines[0].cell_len
    hang = hang or " " * (start if start < most // 3 else 2)
    for piece in pieces:
        size = piece.cell_len
        if used > start and used + len(gap) + size > most:
            lines.append(Text(hang))
            used = start = len(hang)
        elif used > start:
            lines[-1].append(gap)
            used += len(gap)
        first, *rest = (
            [piece] if used + size <= most else _broken(piece, most - max(used, len(hang)))
        )
        lines[-1].append_text(first)
        lines += [Text.assemble(hang, more) for more in rest]
        used = lines[-1].cell_len if rest else used + first.cell_len
    return lines


def _broken(piece: Text, room: int) -> Lines:
    lines = list(piece.wrap(console(), max(room, 2), overflow="fold"))
    for line in lines:
        line.rstrip()
    return lines


def paragraph(
    words: str, style: str = "", lead: Text | str = "", hang: str = "", *, as_typed: bool = False
) -> Lines:
    """Keeps the text's own line breaks and indents, and keeps "x = 2" on one line.

    LaTeX and Markdown are shown as they are meant, unless the words quote a student `as_typed`.
    """
    words, styles = words.expandtabs(4).strip("\n"), list[str]()
    if has_markup(words) and not as_typed:
        shown = list(shown_spans(words, _NO_BREAK))
        words = "".join(letters for _, letters in shown)
        styles = [_style_of(span) for span, letters in shown for _ in letters]
    lines: Lines = []
    at = 0
    for line in words.split("\n"):
        indent = len(line) - len(line.lstrip(" "))
        glued = _SHORT_EQUATION.sub(rf"{_NO_BREAK}\1{_NO_BREAK}", line.strip(" "))
        pieces, start = [], at + indent
        for word in glued.split(" "):
            own = styles[start : start + len(word)]
            pieces.append(_styled(word.replace(_NO_BREAK, " "), style, own))
            start += len(word) + 1
        lines += flow(pieces, lead=Text.assemble(lead, " " * min(indent, width() // 2)), hang=hang)
        lead = " " * Text.assemble(lead).cell_len
        at += len(line) + 1
    return lines


def _style_of(span: Stretch) -> str:
    return "value" if span.kind in ("code", "listing") else "bold" if span.is_bold else ""


def _styled(word: str, style: str, styles: Sequence[str]) -> Text:
    """`styles` has one for each letter, or none."""
    if not any(styles):
        return text(word, style)
    letters = (text(letter, own) for letter, own in zip(word, styles, strict=True))
    return Text.assemble(*letters, style=style)


def heading(title: str, aside: str = "") -> Lines:
    pieces = [text(f"── {title}", "heading"), *([text(f"· {aside}", "aside")] if aside else [])]
    lines = flow(pieces, hang="   ")
    if (room := width() - lines[-1].cell_len - 1) > 0:
        lines[-1].append(" " + "─" * room, "heading")
    return lines


def spaced(*blocks: Lines) -> Lines:
    """The blocks that have any lines, with an empty line between them."""
    return [line for block in blocks if block for line in (Text(), *block)][1:]


def columns(rows: Sequence[Sequence[Text]], gap: str = "  ", *, to_right: bool = False) -> Lines:
    widths = [max(cell.cell_len for cell in column) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        cells = []
        for cell, size in zip(row, widths, strict=True):
            padding = " " * (size - cell.cell_len)
            cells.append(Text.assemble(padding, cell) if to_right else Text.assemble(cell, padding))
        lines.append(Text(gap).join(cells))
        lines[-1].rstrip()
    return lines


def fits(lines: Lines) -> bool:
    return all(line.cell_len <= width() for line in lines)


def folded(lines: Lines) -> Lines:
    """Rows that are too wide for the terminal go on underneath."""
    return [
        part for line in lines for part in ([line] if fits([line]) else flow([line], hang="  "))
    ]


def print_lines(lines: Lines) -> None:
    if lines:
        console().print(Text("\n").join(lines), soft_wrap=True)
