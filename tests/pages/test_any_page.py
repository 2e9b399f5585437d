from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.pages.any_page import try_page
from tests.pages.cases import PAGES
from tests.pages.test_habits import FORWARD, MATRIX

PIECES = [
    *"012.,;+-*/^()[]{}=:%'|\\`_ \n$&#xwzaLWδ²ᵀ½√σΣ∂∇←⊙@",
    *("1e999", "exp(", "ln ", "max(", "σ'(", "\\frac", "dL/d", "_new", " = ", "softmax(", "[1, 2]"),
]


@settings(max_examples=200, deadline=None)
@given(
    st.sampled_from(["", FORWARD, MATRIX]),
    st.text(max_size=30) | st.lists(st.sampled_from(PIECES), max_size=16).map("".join),
)
def test_any_line_gives_a_report_or_a_message(start, line):
    try_page(start + line)


def damaged(page, random):
    for _ in range(random.randint(1, 6)):
        at = random.randrange(len(page))
        page = page[:at] + random.choice(["", *PIECES]) + page[at + random.choice((0, 1, 3, 30)) :]
    return page


@pytest.mark.parametrize("name", PAGES)
def test_a_damaged_page_gives_a_report_or_a_message(name):
    try_page(damaged(PAGES[name], Random(name)))


@pytest.mark.parametrize("piece", ["(", "[", "-", "w^", "\\frac{", "σ(", "= ", "d/dw ", "Σ", "w'"])
def test_a_long_or_deep_line_gives_a_report_or_a_message(piece):
    for count in (30, 2_000):
        try_page(f"{FORWARD}q = {piece * count}2{')' * count * piece.count('(')}")
