"""Writing out the symbols in a question's text, once it has been drawn."""

from dataclasses import replace

from backprop_tutor.notation.placeholders import with_symbols
from backprop_tutor.questions.figures import Figure, Plot, Table, table
from backprop_tutor.questions.parts import ChoicePart, OrderPart, Part
from backprop_tutor.questions.question import Question


def with_symbols_written(question: Question) -> Question:
    """Hints and explanations keep their placeholders, which are filled as they are shown."""
    return replace(
        question,
        text=with_symbols(question.text),
        parts=tuple(map(_part, question.parts)),
        figures=tuple(map(_figure, question.figures)),
    )


def _part(part: Part) -> Part:
    part = replace(part, prompt=with_symbols(part.prompt))
    if isinstance(part, ChoicePart):
        options = (
            replace(option, text=with_symbols(option.text), says=with_symbols(option.says))
            for option in part.options
        )
        return replace(part, options=tuple(options))
    if isinstance(part, OrderPart):
        misorders = (replace(wrong, says=with_symbols(wrong.says)) for wrong in part.misorders)
        return replace(part, lines=tuple(map(with_symbols, part.lines)), misorders=tuple(misorders))
    return part


def _figure(figure: Figure) -> Figure:
    if isinstance(figure, Table):
        return table(*(list(map(with_symbols, row)) for row in figure.rows))
    if isinstance(figure, Plot):
        lines = (replace(line, label=with_symbols(line.label)) for line in figure.series)
        return Plot(with_symbols(figure.x_label), with_symbols(figure.y_label), tuple(lines))
    return figure
