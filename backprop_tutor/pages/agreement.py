"""Stage 4: whether each link of a chain agrees with those before it, by the figures written."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field
from decimal import Decimal
from statistics import median_low

from backprop_tutor.marking.rounding import Way
from backprop_tutor.marking.spans import WIDE, Blur, Rounded, Span, span_of
from backprop_tutor.notation.array_operations import Array, is_vector
from backprop_tutor.notation.formula import Formula, Name, Op
from backprop_tutor.notation.numbers import MathError, as_decimal
from backprop_tutor.pages.ledger import Ledger, Numeral, literals_in, replaced
from backprop_tutor.solver.working import USUAL_FIGURES

_MOST_DIGITS_KEPT = 4
"""Someone who copies nine digits from a calculator may still have put in four."""
_NOISE = Decimal("1e-14")
_NEARLY_WHOLE = Decimal("0.05")
_MOST_WRONG_FACTORS = 5


def figures_of(number: Decimal) -> int:
    return len(number.as_tuple().digits) if number else 0


def places_of(number: Decimal) -> int:
    return -int(number.as_tuple().exponent)


def is_coarse(number: Decimal) -> bool:
    return max(figures_of(number), places_of(number)) < USUAL_FIGURES


def as_written(formula: Formula) -> Decimal | None:
    """If it is a bare number."""
    if isinstance(formula, Op) and formula.op == "neg":
        inner = as_written(formula.args[0])
        return None if inner is None else inner.copy_negate()
    return formula.written if isinstance(formula, Numeral) else None


def overlap(one: Span, other: Span) -> bool:
    noise = _NOISE * max(abs(one.low), abs(one.high))
    return one.low - noise <= other.high and other.low <= one.high + noise


def before_rounding(number: Decimal, *, is_lenient: bool = False) -> Span:
    """What a result may stand for. A lone digit is taken at its word, unless we are lenient."""
    unit = Decimal(1).scaleb(-places_of(number))
    if figures_of(number) < 2 and places_of(number) < USUAL_FIGURES:
        if not is_lenient:
            unit = Way(USUAL_FIGURES).unit(number) if number else Decimal("0.001")
        elif places_of(number) <= 0:
            unit = 2 * _NEARLY_WHOLE * (abs(number) or Decimal("0.1"))
    span = Span(number, number).widened(unit / 2)
    is_cut_short = figures_of(number) >= USUAL_FIGURES and places_of(number) > 0
    further = WIDE.add(number, unit.copy_sign(number) * Decimal("0.999"))
    return span.joined(Span(further, further)) if is_cut_short else span


@dataclass
class Precision:
    """How many digits the page keeps, going by its results that had to be rounded."""

    results: list[Decimal] = field(default_factory=list)

    def blur(self, latest: Sequence[Decimal] = (), *, is_lenient: bool = False) -> Blur:
        """A page that keeps three figures shows it in large numbers, and one of places in small."""
        seen = latest if is_lenient and latest else (*self.results[-30:], *latest[:4])
        ways = [
            Way(min(max(median_low(map(count, seen)), 2), _MOST_DIGITS_KEPT), count is places_of)
            if seen
            else Way(USUAL_FIGURES, count is places_of)
            for count in (figures_of, places_of)
        ]

        def blurred(span: Span, op: str) -> Span:
            return min(ways, key=lambda way: way.unit(span.high or span.low)).perhaps_rounded(span)

        return blurred


def fitted(reading: Array, like: Array) -> Array | None:
    """A vector may stand either way, and a matrix of one number may be written as that number."""
    if reading.squeeze().shape == like.squeeze().shape:
        return reading.reshape(like.shape)
    is_flat = is_vector(reading) and reading.size == like.size
    return reading.reshape(like.shape) if is_flat else None


class Chain:
    """What a statement's value may be, by the givens and by the links that have agreed so far."""

    def __init__(
        self, ledger: Ledger, precision: Precision, rule: Array, last: Array | None
    ) -> None:
        self.ledger, self.rule = ledger, rule
        self.truths = [Span.of(ledger.value(formula)) for formula in rule.flat]
        results = map(as_written, last.flat) if last is not None and last.size == rule.size else ()
        pairs = zip(results, self.truths, strict=False)
        self.rounded = [number for number, truth in pairs if number and not truth.holds(number)]
        self._blurs = {one: precision.blur(self.rounded, is_lenient=one) for one in (False, True)}
        self.previous: list[Formula] = list(rule.flat)
        """The last link that agreed. At first it is the rule."""
        self.is_at_the_rule, self.was_lenient, self.is_coarse = True, False, False
        self._allowed = {one: self._by_the_rule(self._blurs[one]) for one in (False, True)}

    def _by_the_rule(self, blur: Blur) -> list[list[Span]]:
        ledger, names = self.ledger, [f.name for f in self.rule.flat if isinstance(f, Name)]
        afresh = ledger.spans(names, blur, afresh=True)
        allowed = [[truth] for truth in self.truths]
        for spans, formula in zip(allowed, self.rule.flat, strict=True):
            if isinstance(formula, Name):
                spans += [afresh[formula.name], *filter(None, [ledger.own.get(formula.name)])]
            else:
                spans += self._own_span(formula, blur)
            spans += self._times_a_wrong_factor(spans[0], blur)
        return allowed

    def _times_a_wrong_factor(self, truth: Span, blur: Blur) -> Iterator[Span]:
        """A wrong local slope is in no later value's formula, though the student goes on from it."""
        for name in sorted(self.ledger.astray & self.ledger.backward)[:_MOST_WRONG_FACTORS]:
            if right := as_decimal(self.ledger.working[name]):
                yield blur(Span.over(truth.low * end / right for end in self.ledger.own[name]), "")

    def _own_span(self, formula: Formula, blur: Blur) -> list[Span]:
        with suppress(MathError):
            return [span_of(formula, self.ledger.spans(formula.names, blur), blur, regroups=True)]
        return []

    def frozen(self) -> "Chain":
        now = copy(self)
        now.ledger = self.ledger.as_it_stands()
        return now

    def line_of(self, at: int) -> Formula:
        """The formula that an entry's next link should come from."""
        formula = self.previous[at]
        is_a_step = (
            self.is_at_the_rule and isinstance(formula, Name) and formula.name in self.ledger.steps
        )
        return self.ledger.steps[formula.names[0]].formula if is_a_step else formula

    def spans_of(self, formula: Formula, at: int, *, is_lenient: bool = False) -> list[Span]:
        """As it is written, and then with the right values for any wrong ones that it uses."""
        if (number := as_written(formula)) is not None:
            return [before_rounding(number, is_lenient=is_lenient)]
        blur, numerals = self._blurs[is_lenient], literals_in(formula)
        whole = self._exact_numbers(at) if numerals else set()
        spread: dict[Formula, Formula] = {
            one: Rounded(one.value, before_rounding(one.written, is_lenient=is_lenient))
            for one in numerals
            if places_of(one.written) > 0 and one.written not in whole
        }
        spans = self._own_span(replaced(formula, spread), blur)
        with suppress(MathError):
            spans.append(Span.of(self.ledger.value(formula)))
            if mended := self.mended(numerals):
                values = {name: Span.of(self.ledger.working[name]) for name in formula.names}
                spans.append(
                    span_of(replaced(formula, spread | mended), values, blur, regroups=True)
                )
        return spans

    def mended(self, numerals: Sequence[Numeral]) -> dict[Formula, Formula]:
        ledger, found = self.ledger, dict[Formula, Formula]()
        for name in ledger.astray if numerals else ():
            own, right = ledger.own[name], ledger.working[name]
            for one in numerals:
                span = before_rounding(one.written)
                for way in (1, -1):
                    if overlap(span, Span.over(way * end for end in own)):
                        found[one] = Rounded(
                            way * right, self._blurs[False](Span.of(way * right), "")
                        )
        return found

    def _exact_numbers(self, at: int) -> set[Decimal]:
        """Those that need not have been rounded: givens, and the previous link's own pieces."""
        line = self.line_of(at)
        parts = [*line.walk()] if line.size < 300 else []
        values = (self.ledger.value(part) for part in parts)
        exact = {abs(as_decimal(value)) for value in values if value.is_Rational}
        return exact | self.ledger.given_sizes

    def disagreements(self, link: Array, *, is_lenient: bool = False) -> Iterator[int]:
        for at, formula in enumerate(link.flat):
            if not self.agrees(formula, at, is_lenient=is_lenient):
                yield at

    def agrees(self, formula: Formula, at: int, *, is_lenient: bool = False) -> bool:
        spans = self.spans_of(formula, at, is_lenient=is_lenient)
        return any(overlap(one, other) for one in spans for other in self._allowed[is_lenient][at])

    def follow(self, readings: Sequence[Array]) -> Array | None:
        """The reading that agrees, which the next link is then held to."""
        fits = [one for reading in readings if (one := fitted(reading, self.rule)) is not None]
        for is_lenient in (False, True):
            for link in fits:
                if next(self.disagreements(link, is_lenient=is_lenient), None) is None:
                    self.was_lenient |= is_lenient
                    self._take(link)
                    return link
        return None

    def _take(self, link: Array) -> None:
        for at, number in enumerate(map(as_written, link.flat)):
            if number and is_coarse(number):
                # 0.52 may be 0.520.
                fuller = before_rounding(number.quantize(Way(USUAL_FIGURES).unit(number)))
                self.is_coarse |= not any(overlap(fuller, one) for one in self._allowed[False][at])
        for is_lenient, allowed in self._allowed.items():
            for at, formula in enumerate(link.flat):
                is_loose = is_lenient or self.was_lenient
                allowed[at] += self.spans_of(formula, at, is_lenient=is_loose)[:1]
        self.previous, self.is_at_the_rule = list(link.flat), False
