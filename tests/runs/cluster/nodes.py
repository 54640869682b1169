"""`nodes.py FOLDER`: two Ray nodes on loopback, each with a cache of its own, until standard input closes."""

import os
import sys
from pathlib import Path

from otoscope.runs.cluster.privacy import NODE_OPTIONS, kept_private

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    with kept_private():
        from ray.cluster_utils import Cluster

        cluster = Cluster()
        for name in ("head", "second"):
            os.environ.update(NODE=name, OTOSCOPE_CACHE=str(folder / f"cache-{name}"))
            cluster.add_node(node_ip_address="127.0.0.1", num_cpus=1, **NODE_OPTIONS)
        print(cluster.address, flush=True)
        sys.stdin.read()
