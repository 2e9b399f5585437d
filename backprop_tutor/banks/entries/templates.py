"""An entry that spells out its own question. With variables to draw, it is a template."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from random import Random

from backprop_tutor.banks.entries.filling import filled_problem, in_its_symbols, require_distinct
from backprop_tutor.banks.entries.parts import BuiltPart, PartBuilder, mistake_from, quantity_from
from backprop_tutor.banks.entries.variables import pool_of
from backprop_tutor.banks.notations import read_notation
from backprop_tutor.banks.problems.graphs import check_names, checked_name
from backprop_tutor.banks.problems.loading import problem_from, solved_working
from backprop_tutor.banks.problems.schema import GraphSpec
from backprop_tutor.banks.reading.faults import FaultyFile, Place
from backprop_tutor.banks.schema import EntrySpec, FigureSpec, PartSpec, StepSpec
from backprop_tutor.errors import TutorError, suggestion
from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.marking.equality import has_equality
from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.notation.course_notation import USUAL, Notation
from backprop_tutor.notation.formula import Formula
from backprop_tutor.notation.markup.plain import plain
from backprop_tutor.notation.numbers import ONE, MathError, Value, sign
from backprop_tutor.notation.operations import evaluate
from backprop_tutor.notation.placeholders import placeholders
from backprop_tutor.notation.reading import read_name
from backprop_tutor.notation.symbols import symbol
from backprop_tutor.questions.asking import layer_parts
from backprop_tutor.questions.drafts import written_out
from backprop_tutor.questions.figures import Code, Figure, Plot, series, table
from backprop_tutor.questions.from_problem import problem_question, whole_parts
from backprop_tutor.questions.parts import (
    ChoicePart,
    FormulaPart,
    NumberPart,
    OrderPart,
    Part,
    Quantity,
    ask,
    scalar,
)
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.graph import has_arrays
from backprop_tutor.solver.problems import Graph
from backprop_tutor.solver.steps import Mistake, Slip, Step
from backprop_tutor.solver.working import Cycle, NoValue, Values, Working
from backprop_tutor.topics.random_draws import MOST_TRIES, Constraints, Draw, Redraw, fair_draft

UNTYPEABLE_CURE = "A formula needs a value, a count a whole number, and a tolerance some width"


class UnmetCondition(Redraw):
    def __init__(self, index: int) -> None:
        super().__init__(f"condition {index + 1} under 'where' did not hold")
        self.index = index


class Template:
    """Checks the entry once, raising its faults, and then makes questions from it."""

    def __init__(self, spec: EntrySpec, place: Place, entry_id: str, notation: Notation) -> None:
        """`notation` is the bank's, which holds unless the entry has its own."""
        self.place = place
        self._spec = spec
        self._entry_id = entry_id
        self._notation = own_notation(spec, place) or notation
        self._problem, self._base = None, Working.of({})
        if spec.problem:
            here = place.at("problem")
            self._problem = problem_from(spec.problem, here, self._notation)
            self._base = solved_working(self._problem, here, self._notation).in_notation(USUAL)
        self.pools = self._pools()
        self._steps = self._own_steps()
        self._parts = self._built_parts()
        self._figures = [figure_from(figure, place) for figure in spec.figures]
        place.raise_faults()
        self._working = self._first_working()
        self._shown = self._shown_quantities()
        place.raise_faults()

    @cached_property
    def varies(self) -> bool:
        return any(len(pool) > 1 for pool in self.pools.values())

    @property
    def shuffles(self) -> bool:
        return any(built.shuffles for built in self._parts)

    def place_of_step(self, name: str) -> Place:
        for section in ("steps", "parts"):
            for index, spec in enumerate(getattr(self._spec, section)):
                if name in (spec.name, read_name(spec.name)):
                    return self.place.at(section, index)
        return self.place

    def wrong_rules(self, question: Question) -> dict[Mistake, Place]:
        """Those that the author wrote, on the way to the question's parts."""
        if self._spec.working:
            return {}  # An export also lists rules that its question does not set out to test.
        rules = {rule: here for built in self._parts for rule, here in built.wrong_rules.items()}
        on_the_way = {step.name for step in question.route}
        for index, spec in enumerate(self._spec.steps):
            if (name := read_name(spec.name)) in on_the_way:
                for at, slip in enumerate(islice(self._steps[name].slips, len(spec.mistakes))):
                    rules[slip.mistake] = self.place.at("steps", index, "mistakes", at)
        return rules

    def _pools(self) -> dict[str, Sequence[Value]]:
        pools: dict[str, Sequence[Value]] = {}
        for written, spec in self._spec.variables.items():
            with self.place.at("variables", written).catching() as here:
                # A generator's own names, such as dR/dw, are written back as they are.
                name = written if symbol(written).is_gradient else checked_name(written, here)
                pools[name] = [ONE]
                pools[name] = pool_of(spec)
        return pools

    def _known(self) -> dict[str, object]:
        return {**self._base.givens, **self._base.steps, **self.pools}

    def _own_steps(self) -> dict[str, Step]:
        names = [read_name(spec.name) for spec in self._spec.steps]
        known = self._known() | dict.fromkeys(names)
        steps: dict[str, Step] = {}
        for index, (name, spec) in enumerate(zip(names, self._spec.steps, strict=True)):
            here = self.place.at("steps", index)
            if name in steps or name in self.pools:
                here.at("name").report(f"'{name}' is used twice. Rename one")
            for field in ("formula", "near"):
                if formula := getattr(spec, field):
                    check_names(formula, known, here.at(field))
            for number, wrong in enumerate(spec.mistakes):
                check_names(wrong.formula, known, here.at("mistakes", number, "formula"))
                if wrong.formula == spec.formula:
                    here.at("mistakes", number).report(
                        "this wrong rule is the right one. Change it"
                    )
            steps[name] = self._step(name, spec)
        for index, condition in enumerate(self._spec.where):
            check_names(condition, known, self.place.at("where", index))
        return steps

    def _step(self, name: str, spec: StepSpec) -> Step:
        slips = []
        for number, wrong in enumerate(spec.mistakes, 1):
            mistake = mistake_from(wrong, f"{self._entry_id}.{name}.{number}", self._notation)
            slips.append(Slip(mistake, wrong.formula, wrong.says))
        step = Step(name, spec.formula, spec.meaning, spec.why, spec.skill, tuple(slips), spec.near)
        # One of the problem's own steps, written out again, keeps its operations' slips.
        if (own := self._base.steps.get(name)) and own.formula == step.formula:
            return step.with_slips_from(lambda: map(Slip.as_rare, own.slips))
        return step

    def _built_parts(self) -> list[BuiltPart]:
        steps = {n: s for n, s in self._base.steps.items() if n not in self.pools} | self._steps
        if not self._spec.parts:
            if not steps:
                self.place.report("this asks nothing. Add 'parts', a 'problem' or a 'topic'")
            every = whole_parts(self._problem, steps) if self._problem else map(ask, steps)
            return list(map(BuiltPart, every))
        builder = PartBuilder(self._entry_id, steps, self._base.givens, self.pools, self._notation)
        parts: dict[str, BuiltPart] = {}
        for index, spec in enumerate(self._part_specs(steps)):
            with self.place.at("parts", index).catching() as here:
                if spec.name in parts:
                    raise TutorError(f"two parts are called '{spec.name}'. Rename one")
                if self._problem and not self._steps and _names_no_step(spec, steps):
                    raise TutorError(
                        f"there is no step '{spec.name}'. {suggestion(spec.name, steps)}"
                    )
                parts[spec.name] = built = builder.build(spec, here)
                steps.update((step.name, step) for step in built.steps)
                self._steps.update((step.name, step) for step in built.steps)
        return list(parts.values())

    def _part_specs(self, steps: dict[str, Step]) -> Iterator[PartSpec]:
        """A part may name one of its problem's arrays or layers, with no need to list the cells."""
        if not (problem := self._problem):
            yield from self._spec.parts
            return
        # A network's layer is no step, so its name is free for a part with a prompt of its own.
        unlisted = {
            spec.name
            for spec in self._spec.parts
            if not spec.cells and (has_arrays(problem) or _names_no_step(spec, steps))
        }
        every = layer_parts(problem, self._notation) if unlisted else []
        arrays = {part.name: part.quantity for part in every if part.quantity.shape}
        for spec in self._spec.parts:
            if spec.name in unlisted and (array := arrays.get(spec.name)):
                rows = array.rows({cell: cell for cell in array.cells})
                cells = rows if len(array.shape) == 2 else [[cell] for cell in array.cells]
                yield spec.model_copy(update={"cells": cells})
            else:
                yield spec

    def _first_working(self) -> Working:
        if not self._steps and not self.pools:
            return self._base
        first_values = {name: pool[0] for name, pool in self.pools.items()}
        try:
            return self._base.extended(*self._steps.values(), givens=first_values)
        except Cycle as cycle:
            self.place_of_step(cycle.name).report(str(cycle))
            raise FaultyFile(self.place.faults) from None

    def _shown_quantities(self) -> list[Quantity]:
        if self._spec.show is None:
            texts = [self._spec.text, *(part.prompt for part in self._spec.parts)]
            mentioned = {found.name for text in texts for found in placeholders(text)}
            names = () if self._problem else self.pools
            return [scalar(name) for name in names if name not in mentioned]
        shown = []
        for index, spec in enumerate(self._spec.show):
            with self.place.at("show", index).catching():
                shown.append(quantity_from(read_name(spec.name), spec.cells))
                if unknown := [cell for cell in shown[-1].cells if cell not in self._working]:
                    cure = suggestion(unknown[0], self._known() | self._steps)
                    raise TutorError(f"'{unknown[0]}' is not a variable or a step. {cure}")
        return shown

    def __call__(self, draw: Draw) -> Question:
        return self.with_values(self.values(draw.random), draw.random)

    def values(self, random: Random) -> Values:
        return {name: random.choice(pool) for name, pool in self.pools.items()}

    def with_values(self, values: Values, random: Random) -> Question:
        """Returns a draft. Raises Redraw or MathError where these values make no question."""
        working = self._working.extended(givens=values) if self.varies else self._working
        for index, condition in enumerate(self._spec.where):
            if not sign(evaluate(condition, working.values)):
                raise UnmetCondition(index)
        for name in self._steps:
            working.figures(name)
        working.solved()
        for built in self._parts:
            require_distinct(built.part, working, self._notation)
        text, figures = self._spec.text.strip(), tuple(self._figures)
        parts = [_as_asked(built, working, self._spec.where, random) for built in self._parts]
        if self._problem is None:
            return Question(text, tuple(parts), working, tuple(self._shown), figures)
        problem = filled_problem(self._problem, working) if values else self._problem
        return problem_question(
            problem,
            text,
            parts,
            working=working,
            supplied=self._shown,
            figures=figures,
            excused=self._excused,
        )

    @cached_property
    def _excused(self) -> list[str]:
        """A graph's numbers are held to the chain rule's slips, and not to every operation's."""
        if not isinstance(self._problem, Graph):
            return []
        slips = (slip for step in self._base.steps.values() for slip in step.usual_slips)
        of_operations = {slip.mistake.id for slip in slips if slip.at not in ("", "node")}
        written = [wrong.id for step in self._spec.steps for wrong in step.mistakes]
        written += [wrong.id for part in self._spec.parts for wrong in part.mistakes]
        return sorted(of_operations.difference(written))

    def question(self, random: Random) -> Question:
        if self.varies:
            draft = fair_draft(self, random, Constraints(), MOST_TRIES)
        else:
            draft = self.with_values(self.values(random), random)
        return written_out(draft, self._notation)

    def check(self) -> None:
        """Reports what is wrong with a question that has no numbers to draw."""
        try:
            self.check_stored_keys(question := self.question(Random(0)))
            for place, what in self.untypeable_keys(question):
                place.report(f"{what}. {UNTYPEABLE_CURE}")
        except NoValue as error:
            self.place_of_step(error.name).report(f"{error}. Change the numbers that lead to it")
        except (Redraw, MathError) as error:
            self.place.report(f"{error}. Change the numbers")

    def untypeable_keys(self, question: Question) -> Iterator[tuple[Place, str]]:
        for part in filter(_is_strict, question.parts):
            if Attempt(question).mark(part, question.key(part)).verdict is not Verdict.CORRECT:
                what = f"the key of {part.name}, typed as it is shown, would not be marked right"
                yield self.place_of_step(part.name), what

    def check_stored_keys(self, question: Question) -> None:
        for index, (built, part) in enumerate(zip(self._parts, question.parts, strict=True)):
            if built.stored_key is None:
                continue
            if Attempt(question).mark(part, built.stored_key).verdict is not Verdict.CORRECT:
                self.place.at("parts", index, "answer").report(
                    f"the stored key of {part.name} is {built.stored_key[:60]}, but the working "
                    f"gives {question.key(part, 2)}. Correct it, or remove it"
                )


def figure_from(spec: FigureSpec, place: Place) -> Figure:
    if sum(map(bool, (spec.plot, spec.table, spec.code))) != 1:
        place.at("figures").report("each figure needs one of 'plot', 'table' or 'code'")
    if spec.plot:
        lines = (series(plain(s.label), s.points, joined=s.joined) for s in spec.plot.series)
        plot = Plot(plain(spec.plot.x_label), plain(spec.plot.y_label), tuple(lines))
        if any(abs(n) > 1e100 for line in plot.series for point in line.points for n in point):
            place.at("figures").report("a point is too far out to plot. Keep within 1e100")
        return plot
    if len({len(row) for row in spec.table}) > 1 or not all(spec.table):
        place.at("figures").report("every row of a table needs the same count of cells")
    return table(*spec.table) if spec.table else Code(spec.code.rstrip())


def own_notation(spec: EntrySpec, place: Place) -> Notation | None:
    """An author's graph keeps the names that it was given."""
    if spec.notation is not None:
        return read_notation(place.at("notation"))
    return USUAL if isinstance(spec.problem, GraphSpec) else None


def _is_strict(part: Part) -> bool:
    if isinstance(part, NumberPart):
        return part.is_count or part.tolerance is not None
    return isinstance(part, FormulaPart)


def _names_no_step(spec: PartSpec, steps: dict[str, Step]) -> bool:
    """Beside a problem, a part of one's own has a prompt. Without one it has to be a step."""
    is_own = spec.prompt or spec.cells or spec.type or spec.symbols or spec.options or spec.lines
    return not is_own and spec.name not in steps and read_name(spec.name) not in steps


def _as_asked(built: BuiltPart, working: Working, where: Sequence[Formula], random: Random) -> Part:
    part = built.part
    if isinstance(part, FormulaPart):
        part = in_its_symbols(part, working)
        # A draw with w*x == 6 does not make 6 a formula for w*x.
        limits = (condition for condition in where if not has_equality([condition]))
        return replace(part, where=(*part.where, *limits))
    if built.shuffles and isinstance(part, ChoicePart | OrderPart):
        return part.shuffled(random)
    return part
