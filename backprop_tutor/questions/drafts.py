"""From a draft, whose text has placeholders, to a question that can be shown."""

from dataclasses import replace

from backprop_tutor.notation.course_notation import Notation
from backprop_tutor.notation.placeholders import with_early_text, with_symbols
from backprop_tutor.questions.figures import Code, Figure, Plot, Table, table
from backprop_tutor.questions.own_notation import suited_to
from backprop_tutor.questions.parts import ChoicePart, OrderPart, Part
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.working import Working


def written_out(draft: Question, notation: Notation) -> Question:
    """Returns the question with its numbers and symbols in its text, prompts, options and figures.

    Hints and explanations keep their placeholders, which are filled as they are shown.
    """
    working = _with_early_meanings(draft.working.in_notation(suited_to(draft, notation)))
    return replace(
        draft,
        working=working,
        text=working.filled(draft.text),
        parts=tuple(_written_part(part, working) for part in draft.parts),
        figures=tuple(_written_figure(figure, working) for figure in draft.figures),
    )


def _with_early_meanings(working: Working) -> Working:
    changed = [
        replace(step, meaning=meaning)
        for step in working.steps.values()
        if (meaning := with_early_text(step.meaning, working.filled)) != step.meaning
    ]
    return working.extended(*changed) if changed else working


def _written_part(part: Part, working: Working) -> Part:
    def filled(text: str) -> str:
        return working.filled(with_early_text(text, working.filled))

    part = replace(
        part,
        prompt=filled(part.prompt),
        hint=with_early_text(part.hint, working.filled),
        why=with_early_text(part.why, working.filled),
    )
    if isinstance(part, ChoicePart):
        options = (replace(o, text=filled(o.text), says=filled(o.says)) for o in part.options)
        return replace(part, options=tuple(options))
    if isinstance(part, OrderPart):
        misorders = (replace(wrong, says=filled(wrong.says)) for wrong in part.misorders)
        lines = (working.filled(line, is_code=part.is_code) for line in part.lines)
        return replace(part, lines=tuple(lines), misorders=tuple(misorders))
    return part


def _written_figure(figure: Figure, working: Working) -> Figure:
    if isinstance(figure, Table):
        return table(*([working.filled(cell) for cell in row] for row in figure.rows))
    if isinstance(figure, Code):
        return Code(working.filled(figure.source, is_code=True).replace("−", "-"))
    notation = working.notation
    lines = (replace(line, label=with_symbols(line.label, notation)) for line in figure.series)
    x_label, y_label = (with_symbols(text, notation) for text in (figure.x_label, figure.y_label))
    return Plot(x_label, y_label, tuple(lines))
