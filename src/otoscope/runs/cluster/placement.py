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
class Placement:
    node: Node
    gpus: float
    """A whole GPU, a share of one, or none."""
    threads: int


def place_replicas(nodes: Sequence[Node], replicas: int | None, *, use_gpus: bool) -> list[Placement]:
    """By default one for each GPU, or without any, one for each node that offers CPUs."""
    most = max(node.gpus for node in nodes) if use_gpus else 0
    # Round by round, so that a few replicas land on different nodes.
    candidates = [node for gpu in range(most) for node in nodes if gpu < node.gpus]
    candidates = candidates or [node for node in nodes if node.cpus] or list(nodes)
    chosen = [candidates[number % len(candidates)] for number in range(replicas or len(candidates))]
    replicas_on = Counter(chosen)
    return [
        Placement(node, _share(replicas_on[node], node.gpus) if most else 0, max(1, node.cpus // replicas_on[node]))
        for node in chosen
    ]


def _share(replicas: int, gpus: int) -> float:
    """A share cannot span two GPUs, and Ray counts in ten-thousandths."""
    return math.floor(10_000 / math.ceil(replicas / gpus)) / 10_000
