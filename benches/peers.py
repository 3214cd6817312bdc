"""The peers of the `tables` benchmark, which drives this over standard input.

Each line is `PEER N K REPEATS`. Each reply is the mean time in seconds and the logarithm of the
answer for the corner. Peers with a target have it in the middle of the board.
"""

import math
import sys
import time
from collections.abc import Callable

import numba
import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg, spsolve

MOVES = [(1, 2), (2, 1), (-1, 2), (-2, 1), (1, -2), (2, -1), (-1, -2), (-2, -1)]


@numba.njit(fastmath=True, boundscheck=False)
def quadrant(n: int, k: int) -> float:
    """One quarter of the board: zeros outside, a mirrored halo inside, and no branches."""
    half, odd = (n + 1) // 2, n % 2
    old = np.zeros((half + 4, half + 4))
    new = np.zeros((half + 4, half + 4))
    old[2:, 2:] = 1.0
    for _ in range(k):
        for r in range(half):
            for c in range(half):
                far = old[r, c + 1] + old[r, c + 3] + old[r + 4, c + 1] + old[r + 4, c + 3]
                near = old[r + 1, c] + old[r + 1, c + 4] + old[r + 3, c] + old[r + 3, c + 4]
                new[r + 2, c + 2] = 0.125 * (far + near)
            new[r + 2, half + 2] = new[r + 2, half + 1 - odd]
            new[r + 2, half + 3] = new[r + 2, half - odd]
        for c in range(half + 4):
            new[half + 2, c] = new[half + 1 - odd, c]
            new[half + 3, c] = new[half - odd, c]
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


def legal_moves(n: int, is_open: np.ndarray) -> sparse.csr_array:
    """1 for each move between open squares."""
    keep = sparse.diags_array(is_open.astype(float))
    return sparse.csr_array(keep @ (8 * transitions(n)) @ keep)


def arrival(n: int, k: int) -> Callable[[], float]:
    """Repeated products, on the free squares of a board with the walls of `tables.rs`."""
    squares, target = np.arange(n * n), n // 2 * (n + 1)
    is_open = (squares * 2_654_435_761 >> 16) % 10 != 3
    moves = legal_moves(n, is_open)
    step = sparse.diags_array(1 / np.maximum(moves.sum(axis=1), 1)) @ moves
    free = is_open & (squares != target)
    matrix, gains = sparse.csr_array(step[free][:, free]), step[:, [target]].toarray()[free, 0]

    def solve() -> float:
        arrived = np.zeros_like(gains)
        for _ in range(k):
            arrived = matrix @ arrived
            arrived += gains
        return math.log(arrived[0])

    return solve


def hitting_time(n: int, is_direct: bool) -> Callable[[], float]:
    """In the symmetric form, scaled to a unit diagonal."""
    moves, free = legal_moves(n, np.ones(n * n)), np.arange(n * n) != n // 2 * (n + 1)
    roots = np.sqrt(moves.sum(axis=1)[free])
    scale = sparse.diags_array(1 / roots)
    matrix = sparse.csr_array(sparse.eye_array(n * n - 1) - scale @ moves[free][:, free] @ scale)
    if is_direct:
        return lambda: math.log(spsolve(matrix, roots, permc_spec="MMD_AT_PLUS_A")[0] / roots[0])
    return lambda: math.log(cg(matrix, roots, rtol=1e-8)[0][0] / roots[0])


def prepare(peer: str, n: int, k: int) -> Callable[[], float]:
    """Returns what is timed. Building a matrix is not."""
    if peer == "matrix_power":
        chain = folded_chain(n)
        return lambda: math.log(np.linalg.matrix_power(chain, k)[0].sum())
    if peer == "arrival":
        return arrival(n, k)
    if peer.startswith("hitting"):
        return hitting_time(n, is_direct=peer == "hitting_spsolve")
    if peer == "cg":
        step = transitions(n)
        matrix, constant = sparse.eye_array(n * n, format="csr") - step, step @ np.ones(n * n)
        return lambda: math.log(cg(matrix, constant, rtol=1e-9)[0][0])
    return lambda: {"numba": quadrant, "numpy": slices}[peer](n, k)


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
