"""The peers of the `tables` benchmark, which drives this over standard input.

Each line is `PEER N K REPEATS`. Each reply is the mean time in seconds and the logarithm of the
answer for the corner.
"""

import math
import sys
import time
from collections.abc import Callable

import numba
import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg

MOVES = [(1, 2), (2, 1), (-1, 2), (-2, 1), (1, -2), (2, -1), (-1, -2), (-2, -1)]


@numba.njit(fastmath=True, boundscheck=False)
def stencil(n: int, k: int) -> float:
    """Zero-padded rows and no branches, which LLVM vectorises."""
    old = np.zeros((n + 4, n + 4))
    new = np.zeros((n + 4, n + 4))
    old[2:-2, 2:-2] = 1.0
    for _ in range(k):
        for r in range(n):
            for c in range(n):
                far = old[r, c + 1] + old[r, c + 3] + old[r + 4, c + 1] + old[r + 4, c + 3]
                near = old[r + 1, c] + old[r + 1, c + 4] + old[r + 3, c] + old[r + 3, c + 4]
                new[r + 2, c + 2] = 0.125 * (far + near)
        old, new = new, old
    return math.log(old[2, 2])


def slices(n: int, k: int) -> float:
    """NumPy on shifted slices, without temporaries."""
    padded = np.zeros((n + 4, n + 4))
    padded[2:-2, 2:-2] = 1.0
    first, second, *rest = (padded[2 + r : 2 + r + n, 2 + c : 2 + c + n] for r, c in MOVES)
    total = np.empty((n, n))
    for _ in range(k):
        np.add(first, second, out=total)
        for shifted in rest:
            total += shifted
        np.multiply(total, 0.125, out=padded[2:-2, 2:-2])
    return math.log(padded[2, 2])


def folded_chain(n: int) -> np.ndarray:
    """The transition matrix over one eighth of the board, corner first."""

    def cell(row: int, column: int) -> int:
        low, high = sorted((min(row, n - 1 - row), min(column, n - 1 - column)))
        return high * (high + 1) // 2 + low

    size = cell(n // 2, n // 2) + 1
    chain = np.zeros((size, size))
    for row in range((n + 1) // 2):
        for column in range(row + 1):
            for r, c in MOVES:
                if 0 <= row + r < n and 0 <= column + c < n:
                    chain[cell(row, column), cell(row + r, column + c)] += 0.125
    return chain


def transitions(n: int) -> sparse.csr_array:
    shifts = (sparse.kron(sparse.eye_array(n, k=r), sparse.eye_array(n, k=c)) for r, c in MOVES)
    return sparse.csr_array(sum(shifts) / 8)


def prepare(peer: str, n: int, k: int) -> Callable[[], float]:
    """Returns what is timed. Building a matrix is not."""
    if peer == "matrix_power":
        chain = folded_chain(n)
        return lambda: math.log(np.linalg.matrix_power(chain, k)[0].sum())
    if peer == "cg":
        step = transitions(n)
        matrix, constant = sparse.eye_array(n * n, format="csr") - step, step @ np.ones(n * n)
        return lambda: math.log(cg(matrix, constant, rtol=1e-9)[0][0])
    return lambda: {"numba": stencil, "numpy": slices}[peer](n, k)


def main() -> None:
    for line in sys.stdin:
        peer, n, k, repeats = line.split()
        solve = prepare(peer, int(n), int(k))
        started = time.perf_counter()
        for _ in range(int(repeats)):
            answer = solve()
        print((time.perf_counter() - started) / int(repeats), answer, flush=True)


if __name__ == "__main__":
    main()
