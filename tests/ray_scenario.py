"""Runs Onoma on a two-node Ray cluster, and leaves what happened in the working folder for test_ray.py.

Ray looks up cloud metadata addresses, so this refuses to run where there is any network but loopback.
"""

import json
import os
import socket
import sys
import threading
import time
from collections import Counter
from itertools import cycle, islice
from pathlib import Path

import onoma
from onoma_core.ray_cluster import Cluster as Connection
from tests.scripted_server import Failure, ScriptedServer, entities
from tests.tiny_bert import write_tiny_bert
from tests.tiny_student import CORPUS, write_tiny_student

NAMES = ("Orla", "Tavish", "Ines", "Kofi")
TEXTS = [f"{NAMES[n % 4]} wrote letter {n}. Then {NAMES[n % 3]} read page {n}." for n in range(60)] + [
    "",
    "?",
]
OPTIONS = {"model": "scripted", "concurrency": 4, "pool": 6, "settings": {"detector": "none"}}


def start_cluster():
    """Each node has a key of its own, by which the server knows it."""
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("Ray may only be started in a network namespace that has only loopback.")
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    from ray.cluster_utils import Cluster

    cluster = Cluster()
    small = {"num_cpus": 1, "include_dashboard": False, "object_store_memory": 80 * 2**20}
    # A dead node is soon missed, and a busy machine neither starves nor kills the workers.
    config = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 300}
    config |= {"worker_niceness": 0, "memory_monitor_refresh_ms": 0}
    os.environ["ONOMA_API_KEY"] = "first"
    cluster.add_node(**small, _system_config=config)
    os.environ["ONOMA_API_KEY"] = "second"
    second = cluster.add_node(**small)
    os.environ["ONOMA_API_KEY"] = "driver"
    return cluster, second


def disagreeing(call, sample):
    return entities(*((name, "PER") for name in NAMES if name in call.text and (len(name) + sample) % 4))


class Witness:
    """Counts requests in flight, and kills the second node once it has paid for a part of a batch."""

    def __init__(self, kill):
        self.kill, self.lock = kill, threading.Lock()
        self.in_flight, self.most, self.served = Counter(), Counter(), Counter()
        self.both_started = threading.Event()

    def __call__(self, call, sample):
        if sample == 0:
            node = call.headers["Authorization"].split()[-1]
            with self.lock:
                self.in_flight[node] += 1
                self.served[node] += 1
                # Afterwards, the first node may take the dead one's share as well.
                if self.served["second"] < 9:
                    self.most |= self.in_flight
                doomed = node == "second" and self.served[node] == 9
                if {"first", "second"} <= self.served.keys():
                    self.both_started.set()
            if node != "driver":
                self.both_started.wait(60)
            self.kill() if doomed else time.sleep(0.02)
            with self.lock:
                self.in_flight[node] -= 1
        return disagreeing(call, sample)


def message_of(work):
    try:
        work()
    except onoma.OnomaError as error:
        return f"{type(error).__name__}: {error}"


def main():
    cluster, second = start_cluster()
    server = ScriptedServer()

    def extract(name, **options):
        options = OPTIONS | {"base_url": server.url, "out": name, "cache": f"{name}-cache"} | options
        return onoma.extract(TEXTS, "PER", **options)

    server.script = disagreeing
    extract("alone")
    server.calls.clear()
    server.script = witness = Witness(lambda: cluster.remove_node(second, allow_graceful=False))
    student = onoma.Tagger(write_tiny_student(Path("student"), write_tiny_bert(Path("bert"))))
    corpus = list(islice(cycle(document.text for document in CORPUS), 4500))
    student.run(corpus, out="tagged-alone")
    # One connection for all, so that the workers start once.
    with Connection(cluster.address):
        usage = extract("ray", ray=cluster.address).summary.usage
        seen = {
            "most": witness.most,
            "asked": Counter(call.text for call in server.calls),
            "usage": vars(usage),
        }
        server.script = lambda call, sample: Failure(401)
        seen["bad key"] = message_of(lambda: extract("refused", method="vanilla", ray=cluster.address))
        student.run(corpus, out="tagged-ray", ray=cluster.address)
    extract("replay", cache="ray-cache", offline=True)
    seen["bad address"] = [message_of(lambda a=a: extract("none", ray=a)) for a in ("local", "127.0.0.1:9")]
    Path("seen.json").write_text(json.dumps(seen))


if __name__ == "__main__":
    main()
    os._exit(0)  # Ray's own teardown can hang after a node was killed. The namespace ends its processes.
