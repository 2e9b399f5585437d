"""A question cut down to one of its steps or parts, with what comes before it handed over."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from backprop_tutor.questions.kinds import narrowed_kind
from backprop_tutor.questions.parts import ChoicePart, NumberPart, Part, ask, scalar
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.problems import Network
from backprop_tutor.solver.steps import Step
from backprop_tutor.solver.training import model_of, working_of

_MOST_STEPS_ASKED_SINGLY = 10
_ONE_STEP = "Just one step. What comes before it is already worked out."
_A_FEW_STEPS = "Work on from the values shown."
_ONE_PART = "Only a part of that is asked here."


def narrowed(
    question: Question, part: Part, suspects: Collection[str] = (), *, stepwise: bool = False
) -> Question:
    """Leaves the student the `suspects` among the steps to that part, and what follows from them.

    With none, it leaves them all. `stepwise` asks for each such step, where that can be done.
    """
    earlier = question.parts[: question.parts.index(part)]
    steps = _left_to_do(question, part, suspects)
    if steps and _stand_alone(question, part, steps):
        cut = _as_steps(question, part, steps, suspects, stepwise)
    else:
        # A later choice may speak of what was chosen in an earlier one.
        kept = [p for p in earlier if isinstance(p, ChoicePart) and isinstance(part, ChoicePart)]
        handed = (p.quantity for p in earlier if isinstance(p, NumberPart))
        cut = replace(
            question,
            text=f"{question.text} {_ONE_PART}".strip(),
            parts=(*kept, part),
            given=(*question.given, *handed),
        )
    if cut.parts == question.parts and cut.route == question.route:
        return question
    return replace(cut, kind=narrowed_kind(question.kind))


def route_to(question: Question, part: Part) -> tuple[Step, ...]:
    """The steps that the part adds to those before it."""
    if not isinstance(part, NumberPart):
        return ()
    earlier = question.parts[: question.parts.index(part)]
    asked = (cell for p in earlier if isinstance(p, NumberPart) for cell in p.quantity.cells)
    return question.working.plan.route(part.quantity.cells, {*question.supplied, *asked})


def _left_to_do(question: Question, part: Part, suspects: Collection[str]) -> list[Step]:
    route = route_to(question, part)
    left: dict[str, Step] = {}
    for step in route:
        if step.name in suspects or not left.keys().isdisjoint(step.formula.names):
            left[step.name] = step
    return list(left.values() or route)


def _stand_alone(question: Question, part: Part, steps: Sequence[Step]) -> bool:
    """Whether the problem's diagram and rules say all that is needed, without the text."""
    if not question.problem or not isinstance(part, NumberPart) or part.quantity.shape:
        return False
    own = working_of(question.problem).steps
    return all(step.name in own and own[step.name].formula == step.formula for step in steps)


def _as_steps(
    question: Question, part: Part, steps: Sequence[Step], suspects: Collection[str], stepwise: bool
) -> Question:
    working = question.working
    suspected = [step for step in steps if step.name in suspects]
    steps = suspected if len(suspected) == 1 else steps
    asked = steps if stepwise and len(steps) <= _MOST_STEPS_ASKED_SINGLY else steps[-1:]
    names = {step.name for step in steps}
    used = {name for step in steps for name in step.formula.names}
    assert question.problem
    forward = {step.name for step in model_of(question.problem).forward}
    before = working.plan.route([steps[-1].name], question.supplied)
    # A wrong rule needs its values too, or the student could not be tempted by it.
    tempting = {name for step in steps for slip in step.usual_slips for name in slip.formula.names}
    shown = used | tempting | (forward if isinstance(question.problem, Network) else set())
    handed = [s.name for s in before if s.name in shown and s.name not in names]
    return replace(
        question,
        text=_ONE_STEP if len(steps) == 1 else _A_FEW_STEPS,
        parts=tuple(
            part if s.name == part.name and not part.prompt else ask(s.name) for s in asked
        ),
        given=(*question.given, *map(scalar, handed)),
    )
