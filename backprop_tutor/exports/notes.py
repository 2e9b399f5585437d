"""What an export has to tell the instructor, said once with the questions that it concerns."""

_MOST_NAMED = 6


class Notes:
    def __init__(self) -> None:
        self._ids: dict[str, dict[str, None]] = {}

    def add(self, note: str, question_id: str) -> None:
        self._ids.setdefault(note, {})[question_id] = None

    def texts(self) -> list[str]:
        return [f"{_listed(list(ids))}: {note}" for note, ids in self._ids.items()]


def _listed(ids: list[str]) -> str:
    more = len(ids) - _MOST_NAMED
    return ", ".join(ids[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
