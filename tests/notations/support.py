import json
from functools import cache

from backprop_tutor.banks.courses import read_course
from backprop_tutor.topics.index import LEVELS, TOPICS
from tests.support import of_every_kind

TURNED = {"residual": "prediction-minus-target"}


def course_text(notation):
    return json.dumps({"topics": list(TOPICS), "notation": notation})


def notation(**names):
    return read_course(course_text(names), "course.yaml").notation


@cache
def every_kind(topic, under, count=1):
    return [question for level in LEVELS for question in of_every_kind(topic, level, count, under)]
