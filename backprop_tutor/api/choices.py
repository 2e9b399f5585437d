"""What the choice of topics, level, count and seed selects. It loads no maths."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from backprop_tutor.errors import TutorError
from backprop_tutor.topics.index import topic_id

if TYPE_CHECKING:
    from backprop_tutor.banks.bank import Bank


def topic_ids(typed: Iterable[str] | None) -> list[str]:
    names = (name for option in typed or () for name in option.split(",") if name.strip())
    return list(dict.fromkeys(map(topic_id, names)))


def seed_or_new(seed: int | None) -> int:
    return random.randrange(1_000_000) if seed is None else seed


def narrowed(
    bank: "Bank",
    name: str,
    topics: Sequence[str],
    level: int | None,
    count: int | None,
    seed: int | None,
) -> "Bank":
    bank = bank if seed is None else replace(bank, seed=seed)
    bank = bank.narrowed(topics, level, count)
    if not len(bank):
        raise TutorError(f"No question in {name} has that topic and level. Leave the option out.")
    return bank
