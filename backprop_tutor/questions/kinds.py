"""A kind of question says whether it was cut down to a part. Reading it loads no maths."""

_NARROWED = ":part"


def narrowed_kind(kind: str) -> str:
    return whole_kind(kind) + _NARROWED


def whole_kind(kind: str) -> str:
    return kind.removesuffix(_NARROWED)


def is_narrowed(kind: str) -> bool:
    return kind.endswith(_NARROWED)
