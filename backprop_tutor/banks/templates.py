"""An entry that spells out its own question. With variables to draw, it is a template."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from backprop_tutor.banks.faults import Place
from backprop_tutor.banks.parts import BuiltPart, PartBuilder, mistake_from, quantity_from
from backprop_tutor.banks.problems import check_names, checked_name, problem_from, solved_working
from backprop_tutor.banks.schema import EntrySpec, FigureSpec, PartSpec, StepSpec, VariableSpec
from backprop_tutor.errors import TutorError, suggestion
from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.marking.marks import Verdict
from backprop_tutor.notation.arithmetic import floor, quotient
from backprop_tutor.notation.numbers import ONE, MathError, Value, sign
from backprop_tutor.notation.operations import evaluate
from backprop_tutor.notation.reading import read_name
from backprop_tutor.questions.figures import Code, Figure, Plot, Table, series, table
from backprop_tutor.questions.from_problem import problem_question
from backprop_tutor.questions.parts import ChoicePart, OrderPart, Part, Quantity, ask, scalar
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.steps import PLACEHOLDER, Slip, Step
from backprop_tutor.solver.working import Cycle, NoValue, Working
from backprop_tutor.topics.drawing import Constraints, Draw, Redraw, fair_draw

MOST_VALUES_IN_A_RANGE = 100_000


class UnmetCondition(Redraw):
    def __init__(self, index: int) -> None:
        super().__init__(f"condition {index + 1} under 'where' did not hold")
        self.index = index


class Template:
    """Checks the entry once, raising its faults, and then makes questions from it."""

    def __init__(self, spec: EntrySpec, place: Place, entry_id: str) -> None:
        self.place = place
        self._spec = spec
        self._entry_id = entry_id
        self._problem = problem_from(spec.problem, place.at("problem")) if spec.problem else None
        base = solved_working(self._problem, place.at("problem")) if self._problem else None
        self._base = base or Working.of({})
        self.pools = self._pools()
        self._steps = self._own_steps()
        self._parts = self._built_parts()
        self._figures = [self._figure(figure) for figure in spec.figures]
        place.raise_faults()
        try:
            first_values = {name: pool[0] for name, pool in self.pools.items()}
            self._working = self._base.extended(*self._steps.values(), givens=first_values)
        except Cycle as cycle:
            self.place_of_step(cycle.name).report(str(cycle))
            place.raise_faults()
        self._shown = self._shown_quantities()
        place.raise_faults()

    @property
    def varies(self) -> bool:
        return any(len(pool) > 1 for pool in self.pools.values())

    def place_of_step(self, name: str) -> Place:
        for section in ("steps", "parts"):
            for index, spec in enumerate(getattr(self._spec, section)):
                if name in (spec.name, read_name(spec.name)):
                    return self.place.at(section, index)
        return self.place

    def _pools(self) -> dict[str, Sequence[Value]]:
        pools: dict[str, Sequence[Value]] = {}
        for written, spec in self._spec.variables.items():
            with self.place.at("variables", written).catching() as here:
                # A generator's own names, such as dR/dw, are written back as they are.
                name = written if "/" in written else checked_name(written, here)
                pools[name] = [ONE]
                pools[name] = _pool(spec)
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
        slips = tuple(
            Slip(
                mistake_from(wrong, f"{self._entry_id}.{name}.{at + 1}"), wrong.formula, wrong.says
            )
            for at, wrong in enumerate(spec.mistakes)
        )
        return Step(name, spec.formula, spec.meaning, spec.why, spec.skill, slips, spec.near)

    def _built_parts(self) -> list[BuiltPart]:
        steps = {n: s for n, s in self._base.steps.items() if n not in self.pools} | self._steps
        if not self._spec.parts:
            if not steps:
                self.place.report("this asks nothing. Add 'parts', a 'problem' or a 'topic'")
            return [BuiltPart(ask(name)) for name in steps]
        builder = PartBuilder(self._entry_id, steps, [*self._base.givens, *self.pools])
        parts: dict[str, BuiltPart] = {}
        for index, spec in enumerate(self._spec.parts):
            with self.place.at("parts", index).catching() as here:
                if spec.name in parts:
                    raise TutorError(f"two parts are called '{spec.name}'. Rename one")
                if self._problem and not self._steps and _is_misspelt_step(spec, steps):
                    raise TutorError(
                        f"there is no step '{spec.name}'. {suggestion(spec.name, steps)}"
                    )
                parts[spec.name] = built = builder.build(spec, here)
                steps.update((step.name, step) for step in built.steps)
                self._steps.update((step.name, step) for step in built.steps)
        return list(parts.values())

    def _figure(self, spec: FigureSpec) -> Figure:
        if sum(map(bool, (spec.plot, spec.table, spec.code))) != 1:
            self.place.at("figures").report("each figure needs one of 'plot', 'table' or 'code'")
        if spec.plot:
            lines = (series(s.label, s.points, joined=s.joined) for s in spec.plot.series)
            plot = Plot(spec.plot.x_label, spec.plot.y_label, tuple(lines))
            if any(abs(n) > 1e100 for line in plot.series for point in line.points for n in point):
                self.place.at("figures").report("a point is too far out to plot. Keep within 1e100")
            return plot
        if len({len(row) for row in spec.table}) > 1 or not all(spec.table):
            self.place.at("figures").report("every row of a table needs the same count of cells")
        return table(*spec.table) if spec.table else Code(spec.code.rstrip())

    def _shown_quantities(self) -> list[Quantity]:
        if self._spec.show is None:
            texts = [self._spec.text, *(part.prompt for part in self._spec.parts)]
            mentioned = {found["name"] for text in texts for found in PLACEHOLDER.finditer(text)}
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
        drawn = {name: draw.random.choice(pool) for name, pool in self.pools.items()}
        working = Working(self._working.plan, self._working.givens | drawn)
        for index, condition in enumerate(self._spec.where):
            if not sign(evaluate(condition, working.values)):
                raise UnmetCondition(index)
        try:
            working.solved()
        except MathError as error:
            error.add_note(", ".join(working.equation(name) for name in drawn))
            raise
        text = working.filled(self._spec.text).strip()
        parts = [_filled(built, working, draw.random) for built in self._parts]
        figures = [_filled_figure(figure, working) for figure in self._figures]
        if self._problem is None:
            return Question(text, tuple(parts), working, tuple(self._shown), tuple(figures))
        return problem_question(
            self._problem, text, parts, working=working, supplied=self._shown, figures=figures
        )

    def question(self, random: Random) -> Question:
        if self.varies:
            return fair_draw(self, random, Constraints())
        return self(Draw(random, Constraints()))

    def check(self) -> None:
        """Reports what is wrong with a question that has no numbers to draw."""
        try:
            self.check_stored_keys(self.question(Random(0)))
        except NoValue as error:
            self.place_of_step(error.name).report(f"{error}. Change the numbers that lead to it")
        except (Redraw, MathError) as error:
            self.place.report(f"{error}. Change the numbers")

    def check_stored_keys(self, question: Question) -> None:
        for index, (built, part) in enumerate(zip(self._parts, question.parts, strict=True)):
            if built.stored_key is None:
                continue
            if Attempt(question).mark(part, built.stored_key).verdict is not Verdict.CORRECT:
                self.place.at("parts", index, "answer").report(
                    f"the stored key of {part.name} is {built.stored_key[:60]}, but the working "
                    f"gives {question.key(part, 2)}. Correct it, or remove it"
                )


def _is_misspelt_step(spec: PartSpec, steps: dict[str, Step]) -> bool:
    """Beside a problem, a part of one's own has a prompt. Without one it has to be a step."""
    is_own = spec.prompt or spec.cells or spec.type or spec.symbols or spec.options or spec.lines
    return not is_own and spec.name not in steps and read_name(spec.name) not in steps


def _pool(spec: VariableSpec) -> Sequence[Value]:
    if spec.values and spec.start is None and spec.to is None and spec.step is None:
        return spec.values
    if spec.values or spec.start is None or spec.to is None:
        raise TutorError("give a number, a list such as [1, 2, 3], or {from: 1, to: 5, step: 0.5}")
    step = ONE if spec.step is None else spec.step
    if sign(step) <= 0 or sign(spec.to - spec.start) < 0:
        raise TutorError("this range is empty. Make 'to' at least 'from', and 'step' above 0")
    count = floor(quotient(spec.to - spec.start, step)) + 1
    if count > MOST_VALUES_IN_A_RANGE:
        raise TutorError(
            f"this range has over {MOST_VALUES_IN_A_RANGE:,} values. Use a larger step"
        )
    return _Range(spec.start, step, int(count))


class _Range(Sequence[Value]):
    def __init__(self, start: Value, step: Value, count: int) -> None:
        self._start, self._step, self._indices = start, step, range(count)

    def __len__(self) -> int:
        return len(self._indices)

    def __getitem__(self, index: int | slice) -> Value:
        return self._start + self._step * self._indices[index]


def _filled(built: BuiltPart, working: Working, random: Random) -> Part:
    part = replace(built.part, prompt=working.filled(built.part.prompt))
    if isinstance(part, ChoicePart):
        filled = working.filled
        options = (replace(o, text=filled(o.text), says=filled(o.says)) for o in part.options)
        part = replace(part, options=tuple(options))
        if len({option.text for option in part.options}) < len(part.options):
            raise Redraw("two options read the same")
    if built.shuffles and isinstance(part, ChoicePart | OrderPart):
        return part.shuffled(random)
    return part


def _filled_figure(figure: Figure, working: Working) -> Figure:
    if isinstance(figure, Table):
        return table(*([working.filled(cell) for cell in row] for row in figure.rows))
    if isinstance(figure, Code):
        return Code(working.filled(figure.source).replace("−", "-"))
    return figure
