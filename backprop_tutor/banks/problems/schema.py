"""The fields of a problem file."""

from typing import Annotated

from pydantic import Discriminator, Field, Tag

from backprop_tutor.banks.problems.network_schema import Kind, NetworkSpec, Steps, UpdateSpec
from backprop_tutor.banks.reading.faults import folded
from backprop_tutor.banks.reading.fields import NodeText, Numbers, Spec, one_of

MOST_NODES = 2_000
LARGEST_PASS = 30_000
"""Parameters times examples, or the count of operations in a graph."""


class GraphSpec(Spec):
    kind: Annotated[Kind, one_of(Kind)] = "graph"
    inputs: dict[str, Numbers] = Field(min_length=1, max_length=MOST_NODES)
    constants: dict[str, Numbers] = Field(default_factory=dict, max_length=MOST_NODES)
    nodes: dict[str, NodeText] = Field(
        min_length=1, max_length=MOST_NODES, description="The last is the output."
    )
    update: UpdateSpec | None = None
    steps: Steps = 1


def _kind_of(data: object) -> str:
    fields = {folded(key): value for key, value in data.items()} if isinstance(data, dict) else {}
    kind = folded(str(fields.get("kind")))
    if kind in ("network", "graph"):
        return kind
    return "graph" if "nodes" in fields or "inputs" in fields else "network"


def spec_for(data: object) -> type[NetworkSpec | GraphSpec]:
    return GraphSpec if _kind_of(data) == "graph" else NetworkSpec


ProblemSpec = Annotated[
    Annotated[NetworkSpec, Tag("network")] | Annotated[GraphSpec, Tag("graph")],
    Discriminator(_kind_of),
]
