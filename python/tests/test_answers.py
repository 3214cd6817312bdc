"""Arrays and scalars in, answers out."""

import math
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest

import knight
import reference
from reference import assert_close


def test_scalars_give_a_float(client):
    answer = client.survival(3, 2, 0, np.int8(0))
    assert type(answer) is float
    assert answer == 0.0625


def test_shuffled_queries_keep_their_order_across_batches(client):
    queries = reference.random_queries(200_000)
    assert_close(client.survival(*queries), reference.lookup(*queries))


def test_arguments_broadcast(client):
    k, row, column = np.ogrid[0:30, 0:25, 0:25]
    expected = [reference.survival(25, moves) for moves in range(30)]
    assert_close(client.survival(25, k, row, column), expected)


@pytest.mark.parametrize("shape", [(3, 20_000), (20_000, 3), (2, 2, 17_000), (5, 1, 70, 90)])
def test_batches_may_cut_a_broadcast_grid_anywhere(client, shape):
    random = np.random.default_rng(0)
    row, column = random.integers(0, 8, (*shape[:-1], 1)), random.integers(0, 8, shape[-1])
    expected = reference.survival(8, 3).astype(float)[row, column]
    assert_close(client.survival(8, 3, row, column), expected)


def test_memory_layout_does_not_matter(client):
    row, column = np.indices((4, 7), dtype=np.uint8)
    answers = client.survival(4, 3, row.T, column.T, rules=knight.Rules(width=7))
    assert_close(answers, reference.survival(4, 3, width=7).T)


@pytest.mark.parametrize("rows", [[], [0], [[0]], np.empty((0, 3), int)])
def test_the_shape_is_kept(client, rows):
    assert_close(client.survival(3, 2, rows, 0), np.full(np.shape(rows), 0.0625))


def test_moves_have_a_direction(client):
    rules = knight.Rules(moves=[(1, 2)])
    assert client.survival(3, 1, [0, 2], [0, 2], rules=rules).tolist() == [1, 0]


def test_the_largest_integers_arrive_unharmed(client):
    n = 2**63 - 1
    assert client.survival(n, 1, [n - 1, n - 2, n - 3], 0).tolist() == [2 / 8, 3 / 8, 4 / 8]


def test_the_logarithm_outlasts_the_probability(client):
    exact = reference.survival(4, 2000)[0, 0]
    assert client.survival(4, 2000, 0, 0) == 0
    expected = math.log(exact.numerator) - math.log(exact.denominator)
    assert_close(client.survival(4, 2000, 0, 0, log=True), expected)
    assert client.survival(3, 1, 1, 1, log=True) == -math.inf


def test_n_and_k_may_both_be_huge(client):
    assert_close(10**18 * client.survival(10**18, 10**18, 0, 0), 0.468171467, 3e-9)


def test_expected_moves(client):
    row, column = np.ogrid[:8, :8]
    assert_close(client.expected_moves(8, row, column), reference.expected_moves(8), 1e-12)


def test_exact_answers(client):
    assert client.exact_survival(3, 2, 0, 0) == Fraction(1, 16)
    assert client.exact_survival(3, 1, 1, 1) == 0
    assert client.exact_expected_moves(8, 0, 0) == Fraction(49437, 51901)


def test_a_fraction_may_pass_pythons_digit_limit(client):
    limit = sys.get_int_max_str_digits()
    answer = client.exact_survival(6, 10_000, 0, 0)
    assert answer.numerator > 10**4300
    assert answer == reference.survival(6, 10_000)[0, 0]
    assert sys.get_int_max_str_digits() == limit


def test_threads_share_a_client(client):
    queries = reference.random_queries(80_000)
    parts = zip(*(np.split(array, 4) for array in queries), strict=True)
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda part: client.survival(*part), parts))
    assert_close(np.concatenate(answers), reference.lookup(*queries))


def test_info_counts_queries(client):
    before = client.info().queries
    client.survival(3, 2, [0, 1, 2], 0)
    assert client.info().queries == before + 3
