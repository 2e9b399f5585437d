"""solve."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

import backprop_tutor as tutor
from backprop_tutor.cli.options import AsJson, print_json
from backprop_tutor.errors import TutorError
from backprop_tutor.limits import MOST_STEPS

if TYPE_CHECKING:
    from backprop_tutor.notation.numbers import Value
    from backprop_tutor.solver.problems import Network

_EXAMPLE = "backprop-tutor solve --x 2 --y 3 --w 1,-1 --b 0,1 --beta 1,2 --beta0 0.5 --rate 0.05"
_ONE_FOR_EACH_UNIT = ("w", "b", "beta")
_UNITS = 2


def _option(name: str, help_text: str, metavar: str = "NUMBER") -> Any:
    return typer.Option(name, help=help_text, metavar=metavar)


def solve(
    problem: Annotated[
        Path | None,
        typer.Argument(
            metavar="[PROBLEM]", help="A problem file, a page of equations, or an example."
        ),
    ] = None,
    as_json: AsJson = False,
    x: Annotated[str | None, _option("--x", "The input.")] = None,
    y: Annotated[str | None, _option("--y", "The target.")] = None,
    w: Annotated[str | None, _option("--w", "The hidden weights.", "W11,W21")] = None,
    b: Annotated[str | None, _option("--b", "The hidden biases, if any.", "W10,W20")] = None,
    beta: Annotated[str | None, _option("--beta", "The output weights.", "BETA1,BETA2")] = None,
    beta0: Annotated[str | None, _option("--beta0", "The output bias, if any.")] = None,
    activation: Annotated[
        Literal["relu", "sigmoid", "tanh"] | None,
        typer.Option(case_sensitive=False, help="By default, relu."),
    ] = None,
    loss: Annotated[
        Literal["squared", "half-squared"] | None,
        typer.Option(case_sensitive=False, help="By default, squared."),
    ] = None,
    rate: Annotated[str | None, _option("--rate", "Take a step at this learning rate.")] = None,
    steps: Annotated[
        int | None, typer.Option(min=1, max=MOST_STEPS, help="How many steps to take.")
    ] = None,
) -> None:
    """Show a problem's diagram and full working.

    Name a file, or give a 1-2-1 network's numbers as options:

    \b
      backprop-tutor solve --x 2 --y 3 --w 1,-1 --b 0,1 --beta 1,2 --beta0 0.5
    """
    numbers = {"x": x, "y": y, "w": w, "b": b, "beta": beta, "beta0": beta0, "rate": rate}
    typed = {name: value for name, value in numbers.items() if value is not None}
    if problem and (typed or activation or loss or steps):
        raise TutorError("Give a file or the numbers as options, not both. Edit the file instead.")
    if steps and not rate:
        raise TutorError("--steps needs a learning rate. Add, for example, --rate 0.05.")

    if problem:
        solution = tutor.solve(problem)
    else:
        network = _small_network(_read(typed), activation or "relu")
        solution = tutor.solve(replace(network, loss=loss or "squared", steps=steps or 1))
    if as_json:
        print_json(solution.as_dict())
    else:
        solution.show()


def _read(typed: Mapping[str, str]) -> dict[str, tuple["Value", ...]]:
    from backprop_tutor.banks.builtin.files import examples
    from backprop_tutor.notation.reading import read_number

    if not typed:
        choices = f"a problem file or an example ({', '.join(examples())})"
        raise TutorError(f"Name {choices}, or give the numbers:\n  {_EXAMPLE}")
    if missing := [f"--{name}" for name in ("x", "y", "w", "beta") if name not in typed]:
        raise TutorError(f"Add {' and '.join(missing)}, as in:\n  {_EXAMPLE}")
    numbers = {}
    for name, written in typed.items():
        items = [written]
        if name in _ONE_FOR_EACH_UNIT:
            items = written.strip("[] ").split("," if "," in written else None)
            if len(items) != _UNITS:
                raise TutorError(f"--{name} takes one number for each of 2 units, as in 1,-0.5.")
        try:
            numbers[name] = tuple(map(read_number, items))
        except TutorError as error:
            raise TutorError(f"--{name}: {error}.") from None
    return numbers


def _small_network(
    numbers: Mapping[str, tuple["Value", ...]], activation: Literal["relu", "sigmoid", "tanh"]
) -> "Network":
    from backprop_tutor.notation.numbers import sign
    from backprop_tutor.solver.problems import Layer, Network, Update

    hidden = Layer(tuple((weight,) for weight in numbers["w"]), numbers.get("b", ()), activation)
    output = Layer((numbers["beta"],), numbers.get("beta0", ()), "linear")
    update = Update(numbers["rate"][0]) if "rate" in numbers else None
    if update and sign(update.rate) < 0:
        raise TutorError("--rate has to be above 0; the rule supplies the minus sign.")
    return Network((hidden, output), (numbers["x"],), (numbers["y"],), update=update)
