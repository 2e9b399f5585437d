"""Networks and graphs, with values filled in as they are found and gradients flowing back."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from rich.text import Text

from backprop_tutor.notation.course_notation import Notation
from backprop_tutor.notation.functions import function_label
from backprop_tutor.notation.printing import PLAIN
from backprop_tutor.notation.symbols import gradient_name, symbol
from backprop_tutor.solver.graph import whole_nodes
from backprop_tutor.solver.networks.layout import Layout
from backprop_tutor.solver.problems import Graph, Network
from backprop_tutor.solver.working import Working
from backprop_tutor.terminal.console import safe, text
from backprop_tutor.terminal.layout import Lines, columns, fits, folded

_MOST_UNITS_DRAWN = 4


@dataclass
class Diagram:
    lines: Lines = field(default_factory=list)
    values: set[str] = field(default_factory=set)
    """The names whose values it shows."""


@dataclass(frozen=True)
class Revealed:
    """How far a student has got. Every given is known."""

    working: Working
    known: Collection[str]
    asked: Collection[str] = ()

    def knows(self, name: str) -> bool:
        return name in self.known or name in self.working.givens


class _Pen:
    def __init__(self, revealed: Revealed, *, is_tight: bool = False) -> None:
        self._revealed = revealed
        self._space = "" if is_tight else " "
        self.values: set[str] = set()
        self.notation = revealed.working.notation

    def value(self, name: str) -> Text:
        revealed = self._revealed
        if name not in revealed.working:
            return Text()
        label = self.notation.label(name)
        if name in revealed.asked:
            return text(f"{label} = ?".replace(" ", self._space), "bold notice")
        if not revealed.knows(name):
            return text(label, "aside")
        self.values.add(name)
        return text(revealed.working.equation(name).replace(" ", self._space), self._style(name))

    def _style(self, name: str) -> str:
        if name in self._revealed.working.givens:
            return ""
        return "gradient" if symbol(name).is_gradient else "value"

    def vector(self, name: str, cells: Sequence[str]) -> Text:
        revealed, label = self._revealed, self.notation.label(name)
        known = [cell for cell in cells if cell in revealed.working and revealed.knows(cell)]
        if not known:
            return text(label, "aside")
        self.values.update(known)
        shown = [revealed.working.show(cell) if cell in known else "?" for cell in cells]
        sign = "≈" if any("≈" in revealed.working.equation(cell) for cell in known) else "="
        return text(f"{label} {sign} {PLAIN.array([shown])}", self._style(cells[0]))


def _wired(rows: Sequence[Sequence[Text | str]]) -> Lines:
    """Aligns columns. A string is wire, and a ~ in it stretches over the cell before it."""
    cells = [[text(c, "aside") if isinstance(c, str) else c for c in row] for row in rows]
    widths = [max(cell.cell_len for cell in column) for column in zip(*cells, strict=True)]
    lines = []
    for row, drawn in zip(rows, cells, strict=True):
        line, slack = Text(), 0
        for written, cell, size in zip(row, drawn, widths, strict=True):
            slack += size - cell.cell_len
            if isinstance(written, str):
                stretch = "─" * (slack + 1) if "~" in written else ""
                line.append("" if stretch else " " * slack)
                line.append(written.replace("~", stretch), "aside")
                slack = 0
            else:
                line.append_text(cell)
        line.rstrip()
        lines.append(line)
    return lines


def _arrow(activation: str) -> str:
    return "~►" if activation == "linear" else f"~{function_label(activation)}─►"


def network_diagram(network: Network, revealed: Revealed, *, with_gradients: bool) -> Diagram:
    """As much as fits the terminal's width."""
    layout = Layout.of(network)
    is_small = layout.is_islp and layout.sizes[1] <= _MOST_UNITS_DRAWN and layout.examples == 1
    if is_small and layout.activations[0] != "softmax":
        for is_tight in (False, True):
            pen = _Pen(revealed, is_tight=is_tight)
            lines = _unit_by_unit(layout, pen)
            lines += _gradients_back(layout, pen) if with_gradients else []
            if fits(lines):
                return Diagram(lines, pen.values)
    if layout.examples == 1 and not layout.is_islp:
        pen = _Pen(revealed)
        lines = _layer_by_layer(layout, pen, with_gradients=with_gradients)
        if fits(lines):
            return Diagram(lines, pen.values)
    return Diagram(folded([_outline(layout, revealed.working.notation)]))


def _unit_by_unit(layout: Layout, pen: _Pen) -> Lines:
    units = layout.units(0)
    outputs = [pen.value(name) for name in ("s", "f", "y", "e", "R") if pen.value(name)]
    rows: list[list[Text | str]] = []
    for unit in units:
        is_first, is_last = unit == 0, unit == units[-1]
        fork = "─" if is_first and is_last else "┬" if is_first else "╰" if is_last else "├"
        merge = "─" if is_first and is_last and not layout.has_biases[1] else "┬"
        if not is_first:
            merge = "╯" if is_last and not layout.has_biases[1] else "┤"
        z, activation = layout.weighted_sum(0, unit, 0), layout.activation(0, unit, 0)
        rows.append(
            [
                pen.value("x") if is_first else Text(),
                f" {'─' if is_first else ' '}{fork} ",
                pen.value(layout.weight(0, unit, 0)),
                " ~┬► " if layout.has_biases[0] else " ~─► ",
                pen.value(z),
                f" {_arrow(layout.activations[0])} ",
                pen.value(activation),
                " ~ ",
                pen.value(layout.weight(1, 0, unit)),
                f" ~{merge}{'►' if is_first else ' '} ",
            ]
        )
        bias = pen.value(layout.bias(0, unit))
        output_bias = pen.value("beta0") if is_last else Text()
        rows.append(
            [
                Text(),
                f"  {' ' if is_last else '│'} ",
                bias,
                " ~╯  " if bias else "     ",
                *(Text(), "", Text(), ""),
                output_bias,
                " ~╯  " if output_bias else f"  {' ' if is_last else '│'}  ",
            ]
        )
    rows += [[Text(), ""] * 5 for _ in range(len(outputs) - len(rows))]
    for at, row in enumerate(rows):
        row.append(outputs[at] if at < len(outputs) else Text())
    return [line for line in _wired(rows) if line]


def _gradients_back(layout: Layout, pen: _Pen) -> Lines:
    def slope(name: str) -> Text:
        return pen.value(gradient_name("R", name))

    rows: list[list[Text | str]] = []
    for unit in layout.units(0):
        bias = slope(layout.bias(0, unit))
        ends = not layout.has_biases[1] and unit == layout.units(0)[-1]
        rows.append(
            [
                slope(layout.weight(0, unit, 0)),
                " ◄~┬ " if bias else " ◄~─ ",
                slope(layout.weighted_sum(0, unit, 0)),
                " ◄~┤ " if unit else " ◄~┬ ",
                Text() if unit else slope(layout.weighted_sum(1, 0, 0)),
            ]
        )
        outgoing = slope(layout.weight(1, 0, unit))
        outgoing.pad_left(8)
        rows.append([bias, " ◄~╯ " if bias else "", outgoing, " ◄~╯ " if ends else " ◄~┤ ", Text()])
    if output_bias := slope("beta0"):
        output_bias.pad_left(8)
        rows.append([Text(), "", output_bias, " ◄~╯ ", Text()])
    return _wired(rows)


def _layer_by_layer(layout: Layout, pen: _Pen, *, with_gradients: bool) -> Lines:
    rows: list[list[Text | str]] = []
    back = []
    for layer, activation in enumerate(layout.activations):
        sums = [layout.weighted_sum(layer, unit, 0) for unit in layout.units(layer)]
        passed_on = layout.per_example(layer)[0]
        name = "f" if layer == layout.last else f"A{layer + 1}"
        is_direct = sums[0] == passed_on[0]
        sum_name = name if is_direct else f"z{layer + 1}"
        rows.append(
            [
                text(pen.notation.label(f"A{layer}" if layer else "x")),
                " ~ ",
                text(_parameters(layout, layer, pen.notation)),
                " ~► ",
                pen.vector(sum_name, sums),
                "" if is_direct else f" {_arrow(activation)} ",
                Text() if is_direct else pen.vector(name, passed_on),
            ]
        )
        if with_gradients:
            slopes = [gradient_name("R", cell) for cell in sums]
            back.append(pen.vector(gradient_name("R", sum_name), slopes))
    flowing_back = text(" ◄─ ", "aside").join([*back, text(pen.notation.label("R"), "aside")])
    return _wired(rows) + ([flowing_back] if back else [])


def _parameters(layout: Layout, layer: int, notation: Notation) -> str:
    if layout.is_islp:
        return notation.label("beta" if layer else "w")
    letters = "Wb" if layout.has_biases[layer] else "W"
    return ", ".join(notation.label(f"{letter}{layer + 1}") for letter in letters)


def _outline(layout: Layout, notation: Notation) -> Text:
    line = text(f"{layout.sizes[0]} input{'s' * (layout.sizes[0] > 1)}")
    for layer, activation in enumerate(layout.activations):
        size = layout.sizes[layer + 1]
        kind = {"relu": "ReLU"}.get(activation, activation)
        line.append(safe(f" ─{_parameters(layout, layer, notation).replace(' ', '')}─► "), "aside")
        line.append(
            f"{size} {kind} {'output' if layer == layout.last else 'unit'}{'s' * (size > 1)}"
        )
    return line


def graph_diagram(graph: Graph, revealed: Revealed, *, with_gradients: bool) -> Diagram:
    """A row for each node: its formula, its value, and the gradient that comes back to it."""
    label, style = revealed.working.notation.label, revealed.working.style
    if graph.arrays:
        nodes = whole_nodes(graph)
        return Diagram(folded([text(f"{label(n)} = {style.text(f)}") for n, f in nodes]))
    pen = _Pen(revealed)
    output = graph.nodes[-1][0]
    rows = []
    for name, formula in graph.nodes:
        definition = text(f"{label(name)} = {style.text(formula)}")
        value = pen.value(name)
        has_value = value.plain != label(name)
        rows.append([definition, text("─►" * has_value, "aside"), value if has_value else Text()])
        slope = pen.value(gradient_name(output, name)) if with_gradients else Text()
        rows[-1] += [text("◄─" if slope else "", "aside"), slope]
    if fits(lines := columns(rows, " ")):
        return Diagram(lines, pen.values)
    return Diagram(folded([row[0] for row in rows]))
