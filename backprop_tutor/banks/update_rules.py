"""An update rule from its fields in a file, and back again."""

from dataclasses import fields

from backprop_tutor.banks.faults import Place
from backprop_tutor.banks.network_schema import UpdateSpec
from backprop_tutor.banks.plain_data import Data, numeral
from backprop_tutor.notation.arithmetic import compare
from backprop_tutor.notation.numbers import ONE, sign
from backprop_tutor.solver.problems import ADAM_DEFAULTS, Update


def update_from(spec: UpdateSpec, place: Place) -> Update:
    rule = spec.rule or ("gd" if spec.momentum is None else "momentum")
    given = {name: value for name, value in spec if name != "rule" and value is not None}
    owners = {"momentum": "momentum"} | dict.fromkeys(ADAM_DEFAULTS, "adam")
    for name, value in given.items():
        if name == "freeze_biases":
            continue
        if owners.get(name, rule) != rule and sign(value):
            place.at(name).report(
                f"only 'rule: {owners[name]}' uses this. Remove it or change rule"
            )
        elif sign(value) < 0 or (name.startswith("clip") and not sign(value)):
            place.at(name).report("this has to be above 0; the rule supplies any minus sign")
        elif name.startswith("beta") and compare(value, ONE) >= 0:
            place.at(name).report("this has to be below 1")
    if rule == "momentum" and spec.momentum is None:
        place.report("the rule needs its share. Add, for example, 'momentum: 0.9'")
    return Update(rule=rule, **given)


def update_data(update: Update) -> Data:
    data: Data = {"rule": update.rule}
    for field in fields(update):
        value = getattr(update, field.name)
        if field.name not in data and (value != field.default or field.name == update.rule):
            data[field.name] = value if isinstance(value, bool) else numeral(value)
    return data
