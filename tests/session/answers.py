from itertools import count

from backprop_tutor.session.student.answers import Answer

DAY = 86_400
START = 1_700_000_000

_ids = count()


def answer(verdict="correct", *, topic="forward", level=1, day=0, **others):
    """By default, the only part of a question of its own."""
    usual = {"question": f"q{next(_ids)}", "kind": "one-unit", "part": "z1", "skill": "sums"}
    fields = usual | {"is_last": True} | others
    return Answer(time=START + day * DAY, topic=topic, level=level, verdict=verdict, **fields)


def mastering(topic, day=0):
    return [answer(topic=topic, level=level, day=day) for level in (1, 2, 3)]
