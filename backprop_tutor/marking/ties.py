"""Accepts an answer that breaks a tie in a max or min, where the key shares the gradient."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from backprop_tutor.marking.marks import Mark
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.ties import has_a_tie, with_ties_broken

_REMARK = (
    "There is a tie. The key shares the gradient equally among the tied inputs. Giving it all to "
    "the {} is right too."
)


def best_at_a_tie(question: Question, mark_against: Callable[[Question], Mark]) -> Mark:
    """Returns the mark against the key, unless another way to settle a tie earns more."""
    best = mark_against(question)
    if best.verdict.is_right:
        return best
    for other, remark in _other_ways(question):
        if (mark := mark_against(other)).share > best.share:
            best = replace(mark, remark=remark)
    return best


@lru_cache(maxsize=64)
def _other_ways(question: Question) -> list[tuple[Question, str]]:
    working = question.working
    if not has_a_tie(working, question.route):
        return []
    first = replace(question, working=with_ties_broken(working, first_wins=True))
    last = replace(question, working=with_ties_broken(working, first_wins=False))
    return [
        (first, _REMARK.format("first, as PyTorch's pooling does,")),
        (last, _REMARK.format("last")),
    ]
