"""A two-node Ray cluster on loopback. As a script, it prints its address and lasts until its input ends."""

import os
import secrets
import subprocess
import sys
import tempfile
from contextlib import contextmanager


@contextmanager
def two_nodes(environment):
    """Give the cluster's address, and the environment that a process needs to join it."""
    with tempfile.TemporaryDirectory(prefix="ray", dir="/tmp") as folder:  # socket paths must be short
        environment = environment | {
            "RAY_TMPDIR": folder,
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            # Ray then takes loopback for its address, and does not look up a route to a public DNS server.
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_health_check_initial_delay_ms": "0",
            "RAY_health_check_period_ms": "500",
        }
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([sys.executable, __file__], env=environment, **pipes) as cluster:
            address = cluster.stdout.readline().strip()
            assert address.startswith("127.0.0.1:")
            yield address, environment


def main():
    from ray._private.node import Node
    from ray.cluster_utils import Cluster

    # Even with the dashboard and usage reports off, this server asks cloud metadata addresses where it is.
    assert hasattr(Node, "start_api_server")
    Node.start_api_server = lambda *_, **__: None
    node = {
        "num_cpus": 1,
        "node_ip_address": "127.0.0.1",
        "resources": {"TPU": 0},
        "include_log_monitor": False,
    }
    cluster = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False, "no_monitor": True})
    cluster.add_node(**node)
    os.write(1, f"{cluster.address}\n".encode())
    sys.stdin.read()
    cluster.shutdown()


if __name__ == "__main__":
    main()
