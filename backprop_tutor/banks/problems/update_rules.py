"""An update rule from its fields in a file, and back again."""

from dataclasses import fields

from backprop_tutor.banks.plain_data import Data, numeral
from backprop_tutor.banks.problems.network_schema import UpdateSpec, bare
from backprop_tutor.banks.reading.faults import Place
from backprop_tutor.notation.arithmetic import compare
from backprop_tutor.notation.numbers import ONE, sign
from backprop_tutor.solver.problems import Update
from backprop_tutor.solver.updates import OPTIMISERS


def update_from(spec: UpdateSpec, place: Place) -> Update:
    # As in PyTorch, 'sgd' may have momentum.
    is_open = spec.rule is None or bare(place.at("rule").node) == "sgd"
    rule = "momentum" if is_open and spec.momentum is not None else spec.rule or "gd"
    given = {name: value for name, value in spec if name != "rule" and value is not None}
    for name, value in given.items():
        if name == "freeze_biases":
            continue
        users = [other for other, optimiser in OPTIMISERS.items() if name in optimiser.settings]
        if users and rule not in users and sign(value):
            rules = " or ".join(f"'rule: {user}'" for user in users)
            place.at(name).report(f"only {rules} uses this. Remove it or change rule")
        elif sign(value) < 0 or (name.startswith("clip") and not sign(value)):
            place.at(name).report("this has to be above 0; the rule supplies any minus sign")
        elif name in ("beta1", "beta2", "decay") and compare(value, ONE) >= 0:
            place.at(name).report("this has to be below 1")
    if "momentum" in OPTIMISERS[rule].settings and spec.momentum is None:
        place.report("the rule needs its share. Add, for example, 'momentum: 0.9'")
    return Update(rule=rule, **given)


def update_data(update: Update) -> Data:
    data: Data = {"rule": update.rule}
    for field in fields(update):
        value = getattr(update, field.name)
        is_required = field.name == "momentum" and field.name in OPTIMISERS[update.rule].settings
        if field.name not in data and (value != field.default or is_required):
            data[field.name] = value if isinstance(value, bool) else numeral(value)
    return data
