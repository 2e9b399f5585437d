"""What a symbol on the screen stands for. It gives away no answer."""

import re
from collections.abc import Collection, Sequence

from backprop_tutor.banks.builtin.glossary import Glossary
from backprop_tutor.marking.chains import named_by
from backprop_tutor.notation.course_notation import Notation
from backprop_tutor.notation.functions import FUNCTIONS
from backprop_tutor.notation.placeholders import with_symbols
from backprop_tutor.notation.symbols import GREEK, gradient_sides, symbol
from backprop_tutor.questions.explaining import listed
from backprop_tutor.questions.parts import NumberPart, Part, Quantity
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.training import model_of
from backprop_tutor.topics.index import TOPICS

_LONGEST_FORMULA = 80
_OF_A_GRADIENT = "how the loss changes with "


def how_to_read(gradient: str, notation: Notation) -> str:
    label = notation.label
    top, by = map(label, gradient_sides(gradient) or ())
    return f"Read {label(gradient)} as how fast {top} rises when {by} is nudged up."


class Symbols:
    def __init__(
        self,
        question: Question,
        known: Collection[str],
        to_come: Sequence[Part],
        words: Glossary | None,
    ) -> None:
        self._question, self._working, self._known = question, question.working, known
        self._notation = question.notation
        self._asks_only_numbers = all(isinstance(part, NumberPart) for part in to_come)
        numbers = (part for part in to_come if isinstance(part, NumberPart))
        self._wanted = {cell for part in numbers for cell in part.quantity.cells}
        # In someone's own problem, a letter need not mean what it does in the topics.
        self._glossary = words if question.topic in TOPICS else None
        asked = (part.quantity for part in question.parts if isinstance(part, NumberPart))
        self._arrays = {one.name: one for one in (*question.given, *asked) if one.shape}

    def find(self, typed: str) -> str | None:
        return named_by(typed, (*self._working.names, *self._arrays), self._notation)

    def showing(self, number: str) -> str | None:
        """The first step on show that has this value, or else a given."""
        working = self._working
        names = filter(self._is_on_show, (*working.steps, *working.givens))
        return next((name for name in names if working.show(name) == number), None)

    def explained(self, name: str) -> str:
        if name not in self._working:
            return self._of_an_array(self._arrays[name])
        sentences = (self._meaning(name), self._formula(name), self._value(name))
        return " ".join(filter(None, sentences))

    def _of_an_array(self, array: Quantity) -> str:
        label = self._notation.label
        kind = "matrix" if len(array.shape) == 2 else "vector"
        entries = [label(cell) for cell in array.cells]
        is_known = all(map(self._is_on_show, array.cells))
        value = f" Here {' '.join(self._question.equation(array))}." if is_known else ""
        meaning = self._meaning(array.cells[0])
        return f"{label(array.name)} is the {kind} of {listed(entries)}.{value} {meaning}"

    def _meaning(self, name: str) -> str:
        steps, shown = self._working.steps, self._notation.label(name)
        meaning = steps[name].meaning if name in steps else self._as_its_gradient_has_it(name)
        said = f"{shown} is {with_symbols(meaning, self._notation)}." if meaning else ""
        if gradient_sides(name):
            return f"{said} {how_to_read(name, self._notation)}".strip()
        term = self._glossary and self._glossary.of_symbol(symbol(name).stem)
        if not said and term:
            return f"{shown}, {term.name}: {term.meaning}"
        kind = "a step of the working" if name in steps else "one of the numbers that you are given"
        return said or f"{shown} is {kind}."

    def _as_its_gradient_has_it(self, given: str) -> str:
        problem = self._question.problem
        model = model_of(problem) if problem else None
        steps = (s for s in model.backward if s.name == model.gradient_of(given)) if model else ()
        return next((step.meaning.partition(_OF_A_GRADIENT)[2] for step in steps), "")

    def _formula(self, name: str) -> str:
        """A formula, a choice or an order that is still to come may be about this very one."""
        step, problem = self._working.steps.get(name), self._question.problem
        if not step or self._question.style.text(step.formula) == name:
            return ""
        if not step.formula.names or step.formula.size > _LONGEST_FORMULA:
            return ""
        is_stated = problem is not None and any(s.name == name for s in model_of(problem).forward)
        is_an_answer = name in self._wanted or step.formula.size == 1
        if is_stated or (self._asks_only_numbers and (name in self._known or not is_an_answer)):
            return f"Its formula is {self._question.style.text(step.formula)}."
        return "Type hint when it is asked, to be led to its formula." * (name in self._wanted)

    def _value(self, name: str) -> str:
        if self._is_on_show(name):
            return f"Here {self._working.equation(name)}."
        return "It has not been worked out yet." if name in self._working.steps else ""

    def _is_on_show(self, name: str) -> bool:
        question = self._question
        if name in self._known or any(name in quantity.cells for quantity in question.given):
            return True
        if name not in self._working.givens:
            return False
        stated = rf"(?<!\w){re.escape(self._working.equation(name))}(?![0-9]|\.[0-9])"
        problem = question.problem
        is_drawn = problem is not None and any(
            name in step.formula.names for step in model_of(problem).forward
        )
        return is_drawn or bool(re.search(stated, question.text))


def of_the_activation(typed: str, notation: Notation) -> str:
    """What g, g(z) or g′ is, where the question shows its activation function as g."""
    letter = GREEK.get(notation.activation, notation.activation)
    asked = rf"(?:{letter}|{notation.activation})(['′]?)(?: ?\([^()]*\))?"
    if not notation.lettered or not (found := re.fullmatch(asked, typed.strip())):
        return ""
    function = FUNCTIONS[notation.lettered]
    if found[1]:
        words = f"{letter}′ is the slope of the activation function {letter}."
        return f"{words} {with_symbols(function.slope_in_words(), notation)}"
    return f"{letter} is the activation function. {with_symbols(function.in_words, notation)}"
