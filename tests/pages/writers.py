"""Simulated students who write out a page, in floats. They share no code with the reader."""

import math
import re
from dataclasses import dataclass
from random import Random

ACTIVATIONS = {
    "sigmoid": (lambda z: 1 / (1 + math.exp(-z)), "{a}*(1 - {a})", "{z}*(1 - {z})"),
    "tanh": (math.tanh, "(1 - {a}^2)", "(1 - {z}^2)"),
}
NAME = r"\{([^{}]+)\}"


@dataclass
class Page:
    text: str
    slip_line: int | None
    slip_kind: str | None


@dataclass
class Style:
    markup: str
    times: str
    derivative: str
    update: str
    rounding: str
    shows_numbers: bool
    wraps: bool

    @classmethod
    def drawn(cls, random):
        markup = random.choice(("plain", "plain", "unicode", "bullets", "latex"))
        choices = {
            "latex": ([r" \cdot ", r" \times "], [r"\frac{\partial L}{\partial #}"], ["#^{new}"]),
            "unicode": (["·", " × "], ["∂L/∂#"], ["#′", "#⁺", "#(new)"]),
        }.get(markup, (["*", " * "], ["dL/d#", "d#", "grad_#", "dL_d#"], ["#_new", "#'", "new #"]))
        rounding = random.choice((".3g", ".4g", ".4f", ".5f"))
        flags = (random.random() < 0.7, random.random() < 0.2)
        return cls(markup, *map(random.choice, choices), rounding, *flags)

    def name(self, name):
        if name.startswith(("d:", "new:")):
            form = self.derivative if name[0] == "d" else self.update
            return form.replace("#", self.name(name.partition(":")[2]))
        if name == "eta":
            return {"latex": r"\eta", "unicode": "η"}.get(self.markup, "lr")
        if self.markup == "unicode":
            return name.translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))
        return re.sub("([0-9]+)", r"_{\1}", name) if self.markup == "latex" else name

    def formula(self, formula, spell):
        pieces = re.split(NAME, formula.replace("*", self.times))
        text = "".join(spell(piece) if at % 2 else piece for at, piece in enumerate(pieces))
        sigma = {"latex": r"\sigma", "unicode": "σ"}.get(self.markup, "sigmoid")
        return text.replace("sigmoid", sigma).replace("^2", "²" if sigma == "σ" else "^2")

    def line(self, links):
        text = ("\n    = " if self.wraps and self.markup != "latex" else " = ").join(links[1:])
        text = f"{links[0]} = {text}"
        return {"latex": f"$${text}$$", "bullets": f"- {text}"}.get(self.markup, text)


def network(random):
    """Its givens, and its lines, each with a right formula and perhaps a wrong one."""
    inputs, units = range(1, random.randint(2, 3)), range(1, random.randint(2, 3))
    activation = random.choice(list(ACTIVATIONS))
    _, slope, wrong_slope = ACTIVATIONS[activation]
    names = [f"x{j}" for j in inputs] + [f"w{i}{j}" for i in units for j in inputs]
    names += [f"{stem}{i}" for stem in "bv" for i in units] + ["y"]
    sizes = random.sample([n / 100 for n in range(30, 180, 5) if n not in (50, 100)], len(names))
    givens = {name: size * random.choice((1, -1)) for name, size in zip(names, sizes, strict=True)}
    lines = []
    for i in units:
        lines.append(
            (f"z{i}", " + ".join(f"{{w{i}{j}}}*{{x{j}}}" for j in inputs) + f" + {{b{i}}}", None)
        )
        lines.append((f"a{i}", f"{activation}({{z{i}}})", None))
    lines.append(("o", " + ".join(f"{{v{i}}}*{{a{i}}}" for i in units), None))
    lines += [("L", "0.5*({o} - {y})^2", None), ("d:o", "{o} - {y}", "{y} - {o}")]
    for i in units:
        own = {"a": f"{{a{i}}}", "z": f"{{z{i}}}"}
        back = f"{{d:o}}*{{v{i}}}*"
        lines.append((f"d:v{i}", f"{{d:o}}*{{a{i}}}", f"{{d:o}}*{{z{i}}}"))
        lines.append((f"d:z{i}", back + slope.format(**own), back + wrong_slope.format(**own)))
        lines += [(f"d:w{i}{j}", f"{{d:z{i}}}*{{x{j}}}", f"{{d:z{i}}}*{{w{i}{j}}}") for j in inputs]
    lines.append(("new:v1", "{v1} - {eta}*{d:v1}", "{v1} + {eta}*{d:v1}"))
    return givens | {"eta": random.choice((0.1, 0.2))}, lines


def worked_out(formula, values):
    code = re.sub(NAME, lambda name: f"({values[name[1]]!r})", formula).replace("^", "**")
    return eval(code, {name: entry[0] for name, entry in ACTIVATIONS.items()})


def written_page(seed, *, slips):
    """A slip moves its line by at least 5% and 0.002. Later lines carry it on."""
    random = Random(seed)
    style, (values, lines) = Style.drawn(random), network(random)
    givens = dict(values)
    listed = ", ".join(f"{style.name(name)} = {value}" for name, value in givens.items())
    text = ["Homework 3", f"We have ${listed}$." if style.markup == "latex" else listed, ""]
    due, slip_line, slip_kind = random.randrange(len(lines)) if slips else len(lines), None, None
    for at, (name, formula, wrong_formula) in enumerate(lines):
        right, put_in = worked_out(formula, values), values
        result = right
        if at >= due and not slip_kind:
            kind = random.choice(
                [
                    "arithmetic",
                    *["substitution"] * style.shows_numbers,
                    *["rule"] * bool(wrong_formula),
                ]
            )
            tried, other = wrong_formula if kind == "rule" else formula, dict(values)
            if kind == "substitution":
                other[random.choice(re.findall(NAME, formula))] = random.choice([*givens.values()])
            slipped = worked_out(tried, other)
            slipped *= random.choice((-1, 10, 0.1, 1.2, 0.7)) if kind == "arithmetic" else 1
            if abs(slipped - right) > max(0.05 * abs(right), 0.002):
                formula, put_in, result, slip_kind = tried, other, slipped, kind
                slip_line = "\n".join(text).count("\n") + 2
                steps = {"rule": 0, "substitution": 1, "arithmetic": 1 + style.shows_numbers}
                slip_line += steps[kind] * (style.wraps and style.markup != "latex")
        links = [style.name(name), style.formula(formula, style.name)]
        if style.shows_numbers:
            links.append(style.formula(formula, lambda n, known=put_in: _number(known[n])))
        typed = format(result, style.rounding)
        values = values | {name: float(typed)}
        text.append(style.line([*links, typed]))
    return Page("\n".join(text), slip_line, slip_kind)


def _number(value):
    return f"({value})" if value < 0 else f"{value}"
