"""A network's numbers, grouped as they are listed."""

from backprop_tutor.questions.parts import Quantity, matrix, scalar, vector
from backprop_tutor.solver.networks.layout import Layout


def network_givens(layout: Layout) -> list[Quantity]:
    found = []
    for name, rows in (("x", layout.per_example(-1)), ("y", layout.targets)):
        cells = [cell for row in rows for cell in row]
        if len(rows) > 1 and len(rows[0]) > 1:
            found.append(matrix(name, rows))
        elif cells:
            found.append(vector(name, cells) if len(cells) > 1 else scalar(name))
    for layer in range(layout.last + 1):
        weights, biases = layout.weights(layer), layout.biases(layer)
        if layout.is_islp:
            for unit, row in enumerate(weights):
                found += map(scalar, (*biases[unit : unit + 1], *row))
        else:
            found.append(matrix(f"W{layer + 1}", layout.as_written(weights)))
            found += [vector(f"b{layer + 1}", biases)] if biases else []
    return found
