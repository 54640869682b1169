"""How many replicas there are, and on which nodes."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Node:
    id: str
    host: str
    cpus: int
    gpus: int


@dataclass(frozen=True)
class Place:
    node: Node
    gpus: float
    """A whole GPU, a share of one, or none."""
    threads: int


def places(nodes: Sequence[Node], replicas: int | None, *, use_gpus: bool) -> list[Place]:
    """By default one for each GPU, or without any, one for each node that offers CPUs."""
    most = max(node.gpus for node in nodes) if use_gpus else 0
    # Round by round, so that a few replicas land on different nodes.
    seats = [node for gpu in range(most) for node in nodes if gpu < node.gpus]
    seats = seats or [node for node in nodes if node.cpus] or list(nodes)
    chosen = [seats[number % len(seats)] for number in range(replicas or len(seats))]
    crowd = Counter(chosen)
    return [
        Place(node, _share(crowd[node], node.gpus) if most else 0, max(1, node.cpus // crowd[node])) for node in chosen
    ]


def _share(replicas: int, gpus: int) -> float:
    """A share cannot span two GPUs, and Ray counts in ten-thousandths."""
    return math.floor(10_000 / math.ceil(replicas / gpus)) / 10_000
