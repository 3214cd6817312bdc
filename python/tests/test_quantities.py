"""Every quantity under other rules, by query, table and fraction."""

import math
import random
from fractions import Fraction

import numpy as np
import pytest

import knight
from chain import Chain
from reference import assert_close

SEEDS = range(40)
RTOL = 1e-12
WAZIR = [(0, 1), (1, 0), (0, -1), (-1, 0)]


def random_game(seed):
    """A small board with at least one target."""
    draw = random.Random(seed)
    n, width = draw.randint(1, 4), draw.randint(2, 4)
    jumps = draw.sample([(r, c) for r in range(-2, 3) for c in range(-2, 3)], draw.randint(1, 6))
    weighted = [(*jump, draw.choice([1, 2, 7, 1000])) for jump in jumps]
    target, *others = draw.sample(list(np.ndindex(n, width)), n * width)
    marks = {"walls": [], "pits": [], "targets": [target]}
    for square in others[: draw.randint(0, len(others) // 3)]:
        marks[draw.choice(list(marks))].append(square)
    return n, knight.Rules(
        width=width,
        moves=draw.choice([None, WAZIR, weighted, weighted]),
        edges=draw.choice(["fall", "legal", "stay"]),
        wrap_rows=draw.random() < 0.3,
        wrap_columns=draw.random() < 0.3,
        **marks,
    )


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("quantity", "k"),
    [
        ("survival", [6]),
        ("arrival", [6]),
        ("arrival", [None]),
        ("expected_moves", []),
        ("moves_variance", []),
        ("return_moves", []),
    ],
)
def test_every_form_agrees_with_the_chain(client, quantity, k, seed):
    n, rules = random_game(seed)
    expected = getattr(Chain(n, rules), quantity)(*k)
    query, exact = getattr(client, quantity), getattr(client, f"exact_{quantity}")
    table = getattr(client, f"{quantity}_table")
    squares = np.ogrid[:n, : rules.width]

    assert_close(query(n, *k, *squares, rules=rules), expected, RTOL)
    assert_close(table(n, *k, rules=rules), expected, RTOL)
    assert_close(np.exp(query(n, *k, *squares, rules=rules, log=True)), expected, RTOL)
    assert_close(np.exp(table(n, *k, rules=rules, log=True)), expected, RTOL)
    assert table(n, *k, rules=rules, exact=True).tolist() == expected.tolist()
    assert exact(n, *k, n - 1, 1, rules=rules) == expected[n - 1, 1]


@pytest.mark.parametrize("seed", SEEDS)
def test_ranges_agree_with_the_chain(client, seed):
    n, rules = random_game(seed)
    chain = Chain(n, rules)
    arrivals = [chain.arrival(k) for k in range(2, 6)]
    assert_close(list(client.arrival_tables(n, 2, 5, rules=rules)), arrivals, RTOL)

    places = [chain.distribution(k, (0, 1)) for k in range(5)]
    assert_close(list(client.distributions(n, 0, 4, 0, 1, rules=rules)), places, RTOL)
    exact = client.distributions(n, 0, 4, 0, 1, rules=rules, exact=True)
    assert [table.tolist() for table in exact] == [table.tolist() for table in places]


def test_the_legal_knight_returns_to_its_corner_in_168_moves(client):
    legal = knight.Rules(edges="legal")
    assert client.exact_return_moves(8, 0, 0, rules=legal) == 168
    assert_close(client.return_moves(8, [0, 3], [0, 3], rules=legal), [168, 42], RTOL)


def test_a_walk_on_a_torus_returns_after_as_many_moves_as_there_are_squares(client):
    torus = knight.Rules(width=7, wrap_rows=True, wrap_columns=True)
    assert client.exact_return_moves(5, 2, 3, rules=torus) == 35


def test_gamblers_ruin(client):
    biased = knight.Rules(width=11, moves=[(0, 1, 2), (0, -1)], pits=[(0, 0)], targets=[(0, 10)])
    assert client.exact_arrival(1, None, 0, 3, rules=biased) == Fraction(7 * 2**7, 2**10 - 1)

    fair = knight.Rules(width=11, moves=[(0, 1), (0, -1)], targets=[(0, 0), (0, 10)])
    assert client.exact_expected_moves(1, 0, 3, rules=fair) == 3 * 7
    assert client.exact_moves_variance(1, 0, 3, rules=fair) == 3 * 7 * (3**2 + 7**2 - 2) // 3


def test_an_exact_infinity_is_the_float(client):
    assert client.exact_expected_moves(8, 0, 0, rules=knight.Rules(edges="legal")) is math.inf


def test_the_logarithm_outlasts_a_mean_that_overflows(client):
    odds, steps = 10**6, 60
    uphill = knight.Rules(
        width=steps + 1, moves=[(0, 1), (0, -1, odds)], edges="stay", targets=[(0, steps)]
    )
    climb = total = 0
    for _ in range(steps):
        climb = 1 + odds + odds * climb
        total += climb
    assert client.expected_moves(1, 0, 0, rules=uphill) == math.inf
    assert_close(client.expected_moves(1, 0, 0, rules=uphill, log=True), math.log(total), RTOL)
    assert client.exact_expected_moves(1, 0, 0, rules=uphill) == total


def test_an_estimate_computes_nothing(client):
    before = client.info()
    short, long = client.estimate(300, 200), client.estimate(300, 200, 400)
    assert 0 < short.work < long.work <= before.limits.work
    assert short.method
    assert not short.HasField("refusal")
    assert client.estimate(300, quantity="expected_moves").memory_bytes > 0
    assert client.info().groups_solved == before.groups_solved


def test_an_estimate_returns_a_refusal_but_raises_on_nonsense(client):
    assert client.estimate(10**18, 1).refusal.field == "table_values"
    with pytest.raises(knight.QueryError) as raised:
        client.estimate(8, 1, quantity="return_moves")
    assert (raised.value.field, raised.value.query) == ("k", {"n": 8, "k": 1})
    with pytest.raises(ValueError, match=r"quantity must be one of .*, not 'variance'"):
        client.estimate(8, quantity="variance")
