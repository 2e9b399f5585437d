"""The fields of a bank. An exported set, and each file in question_bank/, is a bank too."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, SkipValidation, WithJsonSchema

from backprop_tutor.banks.fields import Condition, Maths, Number, Spec, Text, Typed, listed, one_of
from backprop_tutor.banks.problem_schema import ProblemSpec, Row
from backprop_tutor.limits import BANK_FORMAT, MOST_QUESTIONS
from backprop_tutor.solver.problems import Activation, Loss

MOST_PARTS = 5_000
MOST_OPTIONS = 26
MOST_TEMPLATE_STEPS = 500

PartType = Literal["number", "count", "vector", "matrix", "formula", "choice", "order"]
Name = Annotated[
    str, Field(min_length=1, max_length=100), WithJsonSchema({"type": ["string", "integer"]})
]
Cells = Annotated[
    list[Annotated[list[Name], BeforeValidator(listed)]], WithJsonSchema({"type": "array"})
]


def _short_for(field: str) -> BeforeValidator:
    """Lets a mapping be written as the value of its main field alone."""
    return BeforeValidator(lambda value: value if isinstance(value, dict) else {field: value})


def _or_short(spec: type[Spec]) -> Any:
    return WithJsonSchema(
        {"type": ["object", "array", "string", "number", "boolean"], "description": spec.__doc__}
    )


class MistakeSpec(Spec):
    id: Name | None = Field(
        default=None, description="A short name, shared wherever the mistake recurs."
    )
    did: Text = Field(default="", description="Completes 'you …', as in 'left out the rate'.")
    says: Text = Field(default="", description="The feedback. {x} and {x=} put numbers in.")


class WrongRuleSpec(MistakeSpec):
    formula: Maths


class WrongAnswerSpec(MistakeSpec):
    answer: Typed


class OptionSpec(MistakeSpec):
    """The option's text, or {text, right} or {text, says, id, did}."""

    text: Text
    right: bool = False


class StepSpec(Spec):
    name: Name
    formula: Maths
    meaning: Text = Field(default="", description="What it is, as a phrase.")
    why: Text = Field(default="", description="One plain sentence, which is also the first hint.")
    skill: Text = ""
    near: Maths | None = Field(
        default=None, description="A value that answers must be told apart from."
    )
    mistakes: list[WrongRuleSpec] = Field(default=[], max_length=50)


class VariableSpec(Spec):
    """A number, a list to draw from, or a range {from, to, step}."""

    values: Row = []
    start: Number | None = Field(default=None, alias="from")
    to: Number | None = None
    step: Number | None = None


class ShownSpec(Spec):
    """A name, or {name, cells} for a vector or matrix."""

    name: Name
    cells: Cells = []


class PartSpec(Spec):
    name: Name
    type: Annotated[PartType, one_of(PartType)] | None = None
    prompt: Text = ""
    answer: Typed | None = None
    tolerance: Number | None = Field(default=None, description="Absolute.")
    cells: Cells = Field(default=[], description="The steps that make up a vector or matrix.")
    symbols: list[Name] = Field(default=[], max_length=100)
    options: list[Annotated[OptionSpec, _short_for("text"), _or_short(OptionSpec)]] = Field(
        [], max_length=MOST_OPTIONS
    )
    lines: list[Text] = Field(default=[], max_length=MOST_OPTIONS)
    shuffled: bool = Field(
        default=False, description="Whether the lines are out of order as listed."
    )
    code: bool = Field(default=False, description="Whether the lines are Python.")
    also: list[Typed] = Field(default=[], description="Other orders that are right.")
    mistakes: list[WrongAnswerSpec] = Field(default=[], max_length=200)
    hint: Text = ""
    why: Text = ""
    skill: Text = ""


class SeriesSpec(Spec):
    label: Text
    points: list[tuple[Number, Number]] = Field(min_length=1, max_length=2_000)
    joined: bool = True


class PlotSpec(Spec):
    x_label: Text = ""
    y_label: Text = ""
    series: list[SeriesSpec] = Field(min_length=1, max_length=12)


class FigureSpec(Spec):
    plot: PlotSpec | None = None
    table: list[list[Text]] = Field(
        default=[], max_length=200, description="The first row is the heading."
    )
    code: Text = ""


class NumbersSpec(Spec):
    weights: Row = []
    biases: Row = []
    x: Row = []
    y: Row = []
    rate: Row = []


class EntrySpec(Spec):
    id: Name | None = None
    topic: Name | None = None
    level: int | None = Field(default=None, ge=1, le=3)
    count: int = Field(default=1, ge=1, le=MOST_QUESTIONS)
    activation: Annotated[Activation, one_of(Activation)] | None = None
    loss: Annotated[Loss, one_of(Loss)] | None = None
    numbers: NumbersSpec | None = Field(
        default=None, description="Pools for a generator to draw from."
    )
    text: Text = ""
    problem: ProblemSpec | None = None
    variables: dict[str, Annotated[VariableSpec, _short_for("values"), _or_short(VariableSpec)]] = (
        Field({}, max_length=MOST_TEMPLATE_STEPS)
    )
    where: Annotated[
        list[Condition], BeforeValidator(listed), WithJsonSchema({"type": ["array", "string"]})
    ] = Field(default=[], max_length=50)
    steps: list[StepSpec] = Field(default=[], max_length=MOST_TEMPLATE_STEPS)
    show: list[Annotated[ShownSpec, _short_for("name"), _or_short(ShownSpec)]] | None = Field(
        None, description="Listed beside the text. By default, variables that the text leaves out."
    )
    figures: list[FigureSpec] = Field(default=[], max_length=10)
    parts: list[Annotated[PartSpec, _short_for("name")]] = Field(default=[], max_length=MOST_PARTS)
    kind: Text = Field(default="", description="Written by export: the generator that drew it.")
    given: Text = Field(default="", description="Written by export, for people to read.")
    working: list[str] = Field(default=[], description="Written by export, for people to read.")


class BankSpec(Spec):
    """A backprop-tutor bank."""

    format: int = Field(default=BANK_FORMAT, ge=1)
    title: Text = ""
    seed: int = 0
    lesson: Text = ""
    glossary: dict[str, Text] = Field(default={}, max_length=2_000)
    questions: list[SkipValidation[EntrySpec]] = Field(default=[], max_length=MOST_QUESTIONS)
