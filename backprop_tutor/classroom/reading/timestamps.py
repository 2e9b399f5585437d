"""When a row was handed in, as far as a form's own way of writing dates can tell."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from backprop_tutor.classroom.reading.headings import folded
from backprop_tutor.classroom.reading.tables import Sheet

_BEST_HEADINGS = ("complet|submi|finish|handedin|^end", "timestamp|recorded", "date|time|start")
_HAS_A_DATE = re.compile(r"[0-9]{1,4}[/.-][0-9]{1,2}[/.-][0-9]|[A-Za-z]{3}.{0,12}20[0-9]{2}")
_DAY_OR_MONTH = re.compile(r"([0-9]{1,2})[/.-]([0-9]{1,2})[/.-]")
_MONTHS = 12


@dataclass(frozen=True)
class Timestamp:
    text: str
    day_first: bool | None
    """None if no date in its column shows whether 10/5 is in May or in October."""

    def read(self, day_first: bool) -> datetime:
        from dateutil.parser import parse

        day_first = day_first if self.day_first is None else self.day_first
        return parse(
            self.text, dayfirst=day_first and bool(_DAY_OR_MONTH.match(self.text)), ignoretz=True
        )


def timestamps(table: Sheet, columns: Collection[int]) -> dict[int, Timestamp]:
    """By line, from the likeliest of these columns."""
    for pattern in _BEST_HEADINGS:
        for at in (at for at in columns if re.search(pattern, folded(table.headings.cell(at)))):
            texts = {r.line: r.cell(at) for r in table.rows if _HAS_A_DATE.search(r.cell(at)[:60])}
            if texts:
                day_first = _is_day_first(texts.values())
                return {line: Timestamp(text[:60], day_first) for line, text in texts.items()}
    return {}


def _is_day_first(texts: Collection[str]) -> bool | None:
    for found in filter(None, map(_DAY_OR_MONTH.match, texts)):
        if max(map(int, found.groups())) > _MONTHS:
            return int(found[1]) > _MONTHS
    return None


def in_order(times: Sequence[Timestamp | None]) -> list[int] | None:
    """Their positions, earliest first, if every way of reading them agrees on the latest."""
    orders = []
    for day_first in (False, True):
        try:
            read = [time.read(day_first) for time in times if time]
        except (ValueError, OverflowError):
            return None
        if len(read) < len(times) or read.count(max(read)) > 1:
            return None
        orders.append(sorted(range(len(read)), key=read.__getitem__))
    return orders[0] if orders[0][-1] == orders[1][-1] else None
