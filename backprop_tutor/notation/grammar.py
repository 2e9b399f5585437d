"""The one grammar behind every typed answer and every formula in a file. It runs no code."""

from decimal import Decimal
from functools import cache

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from backprop_tutor.errors import TutorError
from backprop_tutor.notation.formula import Formula, Name, Num, Op, call, operands
from backprop_tutor.notation.functions import FUNCTIONS
from backprop_tutor.notation.numbers import fraction

DEEPEST = 60
LARGEST_TYPED_EXPONENT = 1000

ALIASES = {"log": "ln", "sigma": "sigmoid", "sig": "sigmoid", "sgn": "sign"}
NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
NAME = "[A-Za-z][A-Za-z0-9_]*"
QUOTED = "`[^`]+`"

_CALLABLE = "|".join(sorted([*FUNCTIONS, *ALIASES], key=len, reverse=True))

GRAMMAR = rf"""
?rows: row (";" row)*
?row: sum ("," sum)*
?condition: both ("or" both)*
?both: comparison ("and" comparison)*
comparison: sum (COMPARE sum)+
?sum: product | sum "+" product -> plus | sum "-" product -> minus
?product: signed | product "*" signed -> times | product "/" signed -> over
?signed: joined | "-" signed -> negative | "+" signed
?joined: power | joined power -> beside
?power: atom | atom "^" exponent
?exponent: power | "-" exponent -> negative | "+" exponent
?atom: NUMBER -> numeral | NUMBER "%" -> percent | NAME -> name | QUOTED -> name
    | FUNCTION "(" sum ("," sum)* ")" -> function
    | "\\frac" "(" sum ")" "(" sum ")" -> fraction
    | "(" rows ")" -> group | "[" rows "]" -> group

NUMBER: /{NUMBER}/
FUNCTION.2: /(?a:{_CALLABLE})('|\^2|\^\(2\))?(?= *\()/i
NAME: /{NAME}/
QUOTED: /{QUOTED}/
COMPARE: "<=" | ">=" | "==" | "!=" | "<" | ">" | "="
%ignore " "
"""


class Unreadable(TutorError):
    """Text that is not maths, or that could mean two things."""


class _Numeral(Num):
    """A bare number, which may not stand right after another."""


class _Beside(Op):
    """A product with no sign between its factors, as in 2x."""


class _Slope(Op):
    """A function with a prime, as in σ'(z)."""


def is_beside(formula: Formula) -> bool:
    return isinstance(formula, _Beside)


def _settled(formula: Formula) -> Formula:
    if isinstance(formula, _Numeral):
        return Num(formula.value)
    if isinstance(formula, Op):
        plain = Op(formula.op, tuple(_settled(arg) for arg in formula.args))
        is_slope = isinstance(formula, _Slope)
        return FUNCTIONS[plain.op].slope(plain.args, 0, plain) if is_slope else plain
    return formula


def _ends_in_numeral(formula: Formula) -> bool:
    while isinstance(formula, Op) and (formula.op == "^" or isinstance(formula, _Beside)):
        formula = formula.args[-1]
    return isinstance(formula, _Numeral)


@v_args(inline=True)
class Builder(Transformer[Token, Formula]):
    def numeral(self, digits: str) -> Formula:
        exponent = digits.lower().partition("e")[2]
        if exponent and abs(Decimal(exponent)) > LARGEST_TYPED_EXPONENT:
            raise Unreadable("that number is too large or too small to work with")
        return _Numeral(fraction(*Decimal(str(digits)).as_integer_ratio()))

    def percent(self, digits: str) -> Formula:
        return call("/", self.numeral(digits), 100)

    def name(self, name: str) -> Formula:
        return Name(name.strip("`"))

    def function(self, typed: str, *args: Formula) -> Formula:
        """Such as σ(z), its slope σ'(z), or its square σ^2(z)."""
        word = typed.lower().rstrip("'^(2)")
        name = ALIASES.get(word, word)
        if FUNCTIONS[name].arity == 1 and len(args) > 1:
            raise Unreadable(f"{name} takes one number")
        if FUNCTIONS[name].arity == 2 and len(args) != 2:
            raise Unreadable(f"{name} takes two numbers")
        if FUNCTIONS[name].arity is None and len(args) < 2:
            raise Unreadable(f"{name} takes two or more numbers")
        if typed.endswith("'"):
            # A slope repeats its argument, so slopes of slopes would double in size each time.
            if any(isinstance(part, _Slope) for arg in args for part in arg.walk()):
                raise Unreadable("one slope is inside another; work out the inner one first")
            return _Slope(name, args)
        return Op(name, args) ** (2 if "^" in typed else 1)

    def fraction(self, top: Formula, bottom: Formula) -> Formula:
        return Op("/", (top, bottom))

    def group(self, inner: Formula) -> Formula:
        if isinstance(inner, _Numeral):
            return Num(inner.value)
        return Op(inner.op, inner.args) if isinstance(inner, _Beside) else inner

    def rows(self, *items: Formula) -> Formula:
        return Op("list", items)

    row = rows

    def plus(self, left: Formula, right: Formula) -> Formula:
        return Op("+", (*operands(left, "+"), right))

    def minus(self, left: Formula, right: Formula) -> Formula:
        return self.plus(left, self.negative(right))

    def negative(self, operand: Formula) -> Formula:
        return Op("neg", (operand,))

    def times(self, left: Formula, right: Formula) -> Formula:
        return Op("*", (*operands(left, "*"), right))

    def beside(self, left: Formula, right: Formula) -> Formula:
        first = right.args[0] if isinstance(right, Op) and right.op == "^" else right
        if _ends_in_numeral(left) and isinstance(first, _Numeral):
            raise Unreadable("two numbers stand side by side; put + or * between them")
        return _Beside("*", (*operands(left, "*"), right))

    def over(self, top: Formula, bottom: Formula) -> Formula:
        if isinstance(operands(bottom, "neg")[0], _Beside):
            raise Unreadable("a/bc could mean a/(b*c) or (a/b)*c; add brackets or a *")
        return Op("/", (top, bottom))

    def power(self, base: Formula, exponent: Formula) -> Formula:
        return Op("^", (base, exponent))

    def comparison(self, *items: Formula) -> Formula:
        signs = ["==" if str(sign) == "=" else str(sign) for sign in items[1::2]]
        sides = items[::2]
        return Op("and", tuple(Op(sign, sides[at : at + 2]) for at, sign in enumerate(signs)))

    def both(self, *conditions: Formula) -> Formula:
        return Op("and", conditions)

    def condition(self, *conditions: Formula) -> Formula:
        return Op("or", conditions)


@cache
def _parser(start: str) -> Lark:
    return Lark(GRAMMAR, parser="lalr", start=start, transformer=Builder())


def _too_deep(formula: Formula) -> bool:
    level = [formula]
    for _ in range(DEEPEST):
        level = [arg for part in level if isinstance(part, Op) for arg in part.args]
        if not level:
            return False
    return True


def parse(text: str, start: str = "rows") -> Formula:
    return parse_with(_parser(start), text)


def parse_with(parser: Lark, text: str) -> Formula:
    try:
        formula = parser.parse(text)
    except UnexpectedInput as error:
        raise Unreadable(_reason(text, error)) from None
    assert isinstance(formula, Formula)
    if _too_deep(formula):
        raise Unreadable(f"it is nested more than {DEEPEST} deep")
    return _settled(formula)


def _reason(text: str, error: UnexpectedInput) -> str:
    if not text.strip():
        return "there is no maths in it"
    if text.count("(") != text.count(")") or text.count("[") != text.count("]"):
        return "the brackets do not match"
    token = getattr(error, "token", None)
    if token is not None and token.type == "$END":
        return "it stops before it is finished"
    stray = str(token or text[error.pos_in_stream or 0]).strip("`")[:40]
    return f"'{stray if stray.isprintable() else ascii(stray)[1:-1]}' does not belong there"
