"""A `notation` in a file. It is checked by hand, as courses are."""

import re
import unicodedata

from backprop_tutor.banks.reading.faults import Fields, Place, folded
from backprop_tutor.errors import TutorError
from backprop_tutor.notation.course_notation import USUAL, Notation
from backprop_tutor.notation.symbols import GREEK

RESIDUALS = ("target-minus-prediction", "prediction-minus-target")

_LETTER = re.compile(f"(?:[A-Za-z]|{'|'.join(GREEK)})(?:hat)?")
_OF_EVERY_NETWORK = {
    "x": "the input",
    "y": "the target",
    "z": "a weighted sum",
    "A": "an activation",
    "f": "the prediction",
    "e": "the residual",
    "R": "the loss",
    "eta": "the learning rate",
    "w": "a hidden weight",
    "beta": "an output weight",
}
_RESERVED = {"t": "the count of steps", "sigma": "the sigmoid"}
_GREEK_NAMES = str.maketrans({letter: name for name, letter in GREEK.items()})


def read_notation(place: Place) -> Notation:
    if not isinstance(place.node, Fields):
        place.report("this has to pair each symbol with its new name, such as {R: J, f: yhat}")
        return USUAL
    names: dict[str, str] = {}
    places: dict[str, Place] = {}
    turns_residual = False
    for written, value in place.node.items():
        with place.at(written).catching() as here:
            if folded(written) == "residual":
                turns_residual = _turns_residual(value)
                continue
            old, new = _usual_name(written), _new_name(value)
            if old in names:
                raise TutorError(f"{written} is renamed twice. Keep one")
            if any(new == taken and _often_meet(old, other) for other, taken in names.items()):
                raise TutorError(f"another symbol is already renamed {new}. Give each its own name")
            names[old], places[old] = new, here
    for old, new in names.items():
        if new in _OF_EVERY_NETWORK and new not in names:
            cure = f"Choose another name, or rename {new} too"
            places[old].report(f"{new} is already {_OF_EVERY_NETWORK[new]}. {cure}")
    activation = names.pop("activation", "")
    if activation.endswith("hat"):
        places["activation"].report("a function takes a plain letter, such as g")
    renames = tuple(sorted((old, new) for old, new in names.items() if old != new))
    return Notation(renames, activation, turns_residual)


def notation_data(notation: Notation) -> dict[str, str]:
    data = dict(notation.renames)
    data |= {"activation": notation.activation} if notation.activation else {}
    return data | ({"residual": RESIDUALS[1]} if notation.turns_residual else {})


def _often_meet(*names: str) -> bool:
    """Others may share a name, as the losses R and L of different topics do."""
    return {*names} <= {*_OF_EVERY_NETWORK, "activation"}


def _order(value: object) -> str:
    return folded(str(value)).replace("_", "-")


def _turns_residual(value: object) -> bool:
    if _order(value) not in RESIDUALS:
        raise TutorError(f"this has to be {' or '.join(RESIDUALS)}")
    return _order(value) == RESIDUALS[1]


def _spelt(written: str) -> str:
    """As in an id: theta for θ or \\theta, and yhat for ŷ, y_hat or \\hat{y}."""
    text = unicodedata.normalize("NFKD", written[:100]).strip("$ ").translate(_GREEK_NAMES)
    text = re.sub(r"\\hat[ {](\w)\}?", r"\1hat", text).removeprefix("\\")
    return re.sub("(?:\N{COMBINING CIRCUMFLEX ACCENT}|[-_ ]hat)$", "hat", text)


def _usual_name(written: str) -> str:
    if folded(written) == "activation":
        return "activation"
    if (name := _spelt(written)) in _RESERVED:
        raise TutorError(f"{written} is {_RESERVED[name]}, and cannot be renamed. Remove this")
    if _LETTER.fullmatch(name):
        return name
    if found := re.fullmatch(rf"({_LETTER.pattern})[0-9_]+", name):
        raise TutorError(f"rename the letter {found[1]} alone, and its indices follow")
    letters = ", ".join(_OF_EVERY_NETWORK)
    raise TutorError(f"this has to be 'residual', 'activation' or a symbol, such as {letters}")


def _new_name(value: object) -> str:
    if _order(value) in RESIDUALS:
        raise TutorError("only 'residual' takes this. Check the spelling")
    if not isinstance(value, str) or not _LETTER.fullmatch(name := _spelt(value)):
        raise TutorError(
            "a new name is one letter, as in R: J; a letter with a hat, as in f: yhat; or one of "
            + ", ".join(name for name in GREEK if name not in _RESERVED)
        )
    if name in _RESERVED:
        raise TutorError(f"{value} is already {_RESERVED[name]}. Choose another name")
    return name
