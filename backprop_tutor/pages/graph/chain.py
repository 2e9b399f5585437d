"""Whether each link of a chain agrees with those before it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from decimal import Decimal
from itertools import islice

from backprop_tutor.marking.rounding import Way
from backprop_tutor.marking.spans import Blur, Rounded, Span, span_of
from backprop_tutor.notation.arrays.operations import Array, is_vector
from backprop_tutor.notation.formula import Formula, Name
from backprop_tutor.notation.numbers import MathError, as_decimal
from backprop_tutor.pages.graph.figures import (
    Precision,
    before_rounding,
    is_coarse,
    may_be_rounded,
    overlap,
)
from backprop_tutor.pages.graph.ledger import Ledger
from backprop_tutor.pages.graph.numerals import Numeral, as_written, numerals_in, replaced
from backprop_tutor.solver.working import USUAL_FIGURES

_MOST_MENDED = 30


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
        self.rounded = [number for number, truth in pairs if number and not truth.holds(number)][:4]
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
            if not ledger.backward.isdisjoint(formula.names):
                spans += self._times_a_wrong_factor(spans[0], blur)
        return allowed

    def _times_a_wrong_factor(self, truth: Span, blur: Blur) -> Iterator[Span]:
        """A wrong local slope is in no later formula, though the student goes on from it."""
        for name in self.ledger.wrong_factors:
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
        blur, numerals = self._blurs[is_lenient], numerals_in(formula)
        whole = [self._exact_pieces(at) if numerals else set(), self.ledger.given_sizes]
        # Where z = 0.6, a 0.6 is z, and not an a of 0.646 that was rounded.
        whole += [self.ledger.one_figure_results] * is_lenient
        spread: dict[Formula, Formula] = {
            one: Rounded(one.value, before_rounding(one.written, is_lenient=is_lenient))
            for one in numerals
            if may_be_rounded(one.written) and not any(one.written in sizes for sizes in whole)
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
        for name in islice(reversed(ledger.astray), _MOST_MENDED) if numerals else ():
            own, right = ledger.own[name], ledger.working[name]
            for one in numerals:
                span = before_rounding(one.written)
                for way in (1, -1):
                    if overlap(span, Span.over(way * end for end in own)):
                        found[one] = Rounded(
                            way * right, self._blurs[False](Span.of(way * right), "")
                        )
        return found

    def _exact_pieces(self, at: int) -> set[Decimal]:
        """Like givens, the previous link's own pieces need not have been rounded."""
        line = self.line_of(at)
        parts = [*line.walk()] if line.size < 300 else []
        values = (self.ledger.value(part) for part in parts)
        return {abs(as_decimal(value)) for value in values if value.is_Rational}

    def disagreements(self, link: Array, *, is_lenient: bool = False) -> Iterator[int]:
        for at, formula in enumerate(link.flat):
            if not self.agrees(formula, at, is_lenient=is_lenient):
                yield at

    def agrees(self, formula: Formula, at: int, *, is_lenient: bool = False) -> bool:
        spans = self.spans_of(formula, at, is_lenient=is_lenient)
        return any(overlap(one, other) for one in spans for other in self._allowed[is_lenient][at])

    def follow(self, readings: Sequence[Array]) -> bool:
        """Whether one of them agrees. If so, the next link is held to it."""
        fits = [one for reading in readings if (one := fitted(reading, self.rule)) is not None]
        for is_lenient in (False, True):
            for link in fits:
                if next(self.disagreements(link, is_lenient=is_lenient), None) is None:
                    self.was_lenient |= is_lenient
                    self._take(link)
                    return True
        return False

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
