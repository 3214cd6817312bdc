"""Throughput of one server and of two, on Linux.

A core stands for a machine: it runs one single-threaded server and the Python client that feeds
it. The work is the same for one server as for two, and is divided by group.
"""

import functools
import multiprocessing
import os
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[1] / "tests"))

import knight
import reference
from processes import Server

ROUNDS = 5
LOOKUPS = 20_000_000
TABLES = 200


def lookups(client, share, shares):
    """Cached answers to shuffled classic-range queries."""
    queries = reference.random_queries(1_000_000)
    expected = reference.lookup(*queries)
    mine = queries[1] % shares == share
    queries = [np.tile(array[mine], LOOKUPS // len(mine)) for array in queries]
    client.survival(*(array[:100_000] for array in queries))
    return queries, np.tile(expected[mine], LOOKUPS // len(mine)), 1e-14


def tables(_client, share, shares):
    """One query for each of many cold tables near n = 500, k = 1000, no two on one board."""
    n = np.arange(400, 400 + TABLES)[share::shares]
    return [n, 1000, 0, 0], np.full(len(n), corner()), 4e-12


@functools.cache
def corner():
    """The far edges of these boards change it by far less than rounding."""
    return reference.survival_in_floats(400, 1000)[0, 0]


def machine(workload, share, shares, barrier):
    """Returns the queries answered, the seconds taken and the server's CPU seconds."""
    os.sched_setaffinity(0, [sorted(os.sched_getaffinity(0))[share]])
    with Server("--threads=1") as server, knight.Client(server.address) as client:
        queries, expected, tolerance = workload(client, share, shares)
        barrier.wait()
        start, cpu = time.perf_counter(), cpu_seconds(server.pid)
        answers = client.survival(*queries)
        seconds, cpu = time.perf_counter() - start, cpu_seconds(server.pid) - cpu
        barrier.wait()
    reference.assert_close(answers, expected, tolerance)
    return len(answers), seconds, cpu


def cpu_seconds(pid):
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def measure(workload, shares):
    """Returns queries per second, and per second of server CPU."""
    with (
        multiprocessing.Manager() as manager,
        ProcessPoolExecutor(shares, multiprocessing.get_context("fork")) as pool,
    ):
        barrier = manager.Barrier(shares, timeout=120)
        runs = [pool.submit(machine, workload, share, shares, barrier) for share in range(shares)]
        counts, seconds, cpu = zip(*(run.result() for run in runs), strict=True)
    return sum(counts) / max(seconds), sum(counts) / sum(cpu)


def main():
    corner()  # Once, for the forked machines to inherit.
    for workload in [lookups, tables]:
        rounds = [(*measure(workload, 1), measure(workload, 2)[0]) for _ in range(ROUNDS)]
        one, per_cpu, two = map(statistics.median, zip(*rounds, strict=True))
        print(
            f"{workload.__name__}: one server {one:,.0f}/s, two {two:,.0f}/s, {two / one:.2f}x; "
            f"{per_cpu:,.0f} per second of server CPU"
        )


if __name__ == "__main__":
    main()
