"""The fields of a bank. An exported set, and each file in question_bank/, is a bank too."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    SkipValidation,
    WithJsonSchema,
)
from pydantic.json_schema import models_json_schema
from pydantic_core import CoreSchema, PydanticCustomError, core_schema

from backprop_tutor.banks.problems.network_schema import NetworkSpec, Row
from backprop_tutor.banks.problems.schema import GraphSpec, ProblemSpec
from backprop_tutor.banks.reading.fields import (
    Condition,
    Maths,
    Number,
    Spec,
    Text,
    Tolerance,
    Typed,
    listed,
    one_of,
)
from backprop_tutor.banks.sets.paper_details import (
    LONGEST_COURSE_NAME,
    LONGEST_EXAM_MINUTES,
    LONGEST_INSTRUCTIONS,
    Size,
)
from backprop_tutor.limits import BANK_FORMAT, MOST_QUESTIONS
from backprop_tutor.notation.numbers import Value
from backprop_tutor.solver.problems import Activation, Loss
from backprop_tutor.topics.index import TOPICS

MOST_PARTS = 5_000
MOST_OPTIONS = 26
MOST_MARKS = 100_000
MOST_TEMPLATE_STEPS = 500

PartType = Literal["number", "count", "vector", "matrix", "formula", "choice", "order"]
Name = Annotated[
    str,
    Field(min_length=1, max_length=100),
    WithJsonSchema({"type": ["string", "number", "boolean"]}),
]
Cells = Annotated[
    list[Annotated[list[Name], BeforeValidator(listed)]], WithJsonSchema({"type": "array"})
]
Conditions = Annotated[
    list[Condition], BeforeValidator(listed), WithJsonSchema({"type": ["array", "string"]})
]


def _as_marks(number: Value) -> Fraction:
    if not (number.is_Rational and 0 < number <= MOST_MARKS):
        cure = f"this should be a number above 0 and up to {MOST_MARKS:,}, such as 2 or 0.5"
        raise PydanticCustomError("plain", cure)
    return Fraction(number.p, number.q)


Marks = Annotated[Number, AfterValidator(_as_marks)]


@dataclass(frozen=True)
class _ShortFor:
    """Lets a mapping be written as the value of its main field alone."""

    field: str

    def __get_pydantic_core_schema__(self, kind: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_before_validator_function(self._in_full, handler(kind))

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> dict[str, Any]:
        return {"anyOf": [handler(schema), {"type": ["string", "number", "boolean", "array"]}]}

    def _in_full(self, value: object) -> object:
        return value if isinstance(value, dict) else {self.field: value}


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
    marks: Marks | None = Field(
        default=None, description="By default 1, or a share of the entry's."
    )
    answer: Typed | None = None
    tolerance: Tolerance | None = Field(default=None, description="Absolute.")
    cells: Cells = Field(default=[], description="The steps that make up a vector or matrix.")
    symbols: list[Name] = Field(default=[], max_length=100)
    where: Conditions = Field(
        default=[], max_length=100, description="The values that a formula's symbols may take."
    )
    options: list[Annotated[OptionSpec, _ShortFor("text")]] = Field([], max_length=MOST_OPTIONS)
    lines: list[Text] = Field(default=[], max_length=MOST_OPTIONS)
    shuffled: bool = Field(
        default=False, description="Whether the lines are out of order as listed."
    )
    code: bool = Field(default=False, description="Whether the lines are Python.")
    also: list[Typed] = Field(
        default=[], max_length=1_000, description="Other orders that are right."
    )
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
    topic: Name | None = Field(default=None, examples=list(TOPICS))
    level: int | None = Field(default=None, ge=1, le=3)
    count: int = Field(default=1, ge=1, le=MOST_QUESTIONS)
    marks: Marks | None = Field(default=None, description="For each question, shared by its parts.")
    calculator: bool = Field(default=False, description="Leaves out the table of σ and the like.")
    activation: Annotated[Activation, one_of(Activation)] | None = None
    loss: Annotated[Loss, one_of(Loss)] | None = None
    numbers: NumbersSpec | None = Field(
        default=None, description="Pools for a generator to draw from."
    )
    text: Text = ""
    problem: ProblemSpec | None = None
    variables: dict[str, Annotated[VariableSpec, _ShortFor("values")]] = Field(
        {}, max_length=MOST_TEMPLATE_STEPS
    )
    where: Conditions = Field(default=[], max_length=50)
    steps: list[StepSpec] = Field(default=[], max_length=MOST_TEMPLATE_STEPS)
    show: list[Annotated[ShownSpec, _ShortFor("name")]] | None = Field(
        None, description="Listed beside the text. By default, variables that the text leaves out."
    )
    figures: list[FigureSpec] = Field(default=[], max_length=10)
    parts: list[Annotated[PartSpec, _ShortFor("name")]] = Field(default=[], max_length=MOST_PARTS)
    notation: dict[str, Any] | None = Field(
        default=None, description="For this question, in place of the bank's."
    )
    kind: Text = Field(default="", description="Written by export: the generator that drew it.")
    given: Text = Field(default="", description="Written by export, for people to read.")
    fingerprint: str = Field(default="", description="Written in a handout, for `mark` to check.")
    withheld: bool = Field(
        default=False, description="Written in a handout that leaves out what the keys need."
    )
    working: list[str] = Field(default=[], description="Written by export, for people to read.")


class PaperSpec(Spec):
    course: Annotated[Text, Field(max_length=LONGEST_COURSE_NAME)] = ""
    instructions: Annotated[Text, Field(max_length=LONGEST_INSTRUCTIONS)] = ""
    minutes: int = Field(default=0, ge=1, le=LONGEST_EXAM_MINUTES)
    size: Annotated[Size, one_of(Size)] = "a4"
    compact: bool = Field(default=False, description="Leaves no room for working.")
    id_line: bool = Field(default=True, description="A line for the student's id.")


class BankSpec(Spec):
    """A backprop-tutor bank."""

    format: int = Field(default=BANK_FORMAT, ge=1)
    title: Text = ""
    paper: PaperSpec | None = None
    seed: int = 0
    lesson: Text = ""
    glossary: dict[str, Text] = Field(default={}, max_length=2_000)
    notation: dict[str, Any] | None = Field(
        default=None,
        description="New names for symbols, a letter for the activation, and the residual's order.",
        examples=[{"f": "yhat", "R": "J", "residual": "prediction-minus-target"}],
    )
    questions: list[SkipValidation[EntrySpec]] = Field(default=[], max_length=MOST_QUESTIONS)


def json_schema() -> dict[str, Any]:
    """For editors. It describes a bank or a single problem, as every command takes both."""
    specs = (BankSpec, NetworkSpec, GraphSpec)
    references, definitions = models_json_schema([(spec, "validation") for spec in specs])
    bank, network, graph = references.values()
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "A backprop-tutor bank or problem",
        "type": "object",
        "if": {"required": ["layers"]},
        "then": network,
        "else": {"if": {"required": ["nodes"]}, "then": graph, "else": bank},
        **definitions,
    }
