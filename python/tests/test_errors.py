"""Bad input is refused with its cause, here or by the server."""

import pickle
import re

import numpy as np
import pytest

import knight


@pytest.mark.parametrize(
    ("k", "error", "message"),
    [
        (2.5, TypeError, "k must be an integer, not float 2.5"),
        (True, TypeError, "k must be an integer, not bool True"),
        ("2", TypeError, "k must be an integer, not str '2'"),
        (None, TypeError, "k is missing"),
        ([1, 2.5], TypeError, "k[1] must be an integer, not float 2.5"),
        ([[1], [True]], TypeError, "k[1, 0] must be an integer, not bool True"),
        ([[1, 2], [3]], TypeError, "k[0] must be an integer, not list [1, 2]"),
        (np.array([1.0, np.nan]), TypeError, "k[1] is missing"),
        (np.array([1], "timedelta64[ns]"), TypeError, "k must hold integers, not timedelta64"),
        (np.ma.array([1, 2], mask=[0, 1]), ValueError, "k has masked entries, first k[1]"),
        ([-1, 2**63], ValueError, "k[1] must fit a signed 64-bit integer, not 9223372036854775808"),
        (np.array([2**63], np.uint64), ValueError, "k must fit a signed 64-bit integer"),
    ],
)
def test_only_integers_are_accepted(client, k, error, message):
    with pytest.raises(error, match=re.escape(message)):
        client.survival(8, k, 0, 0)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"k": 2.5}, TypeError, "k must be an integer"),
        ({"k": np.array([1, 2])}, TypeError, "k must be one integer"),
        ({"rules": knight.Rules(width=4.5)}, TypeError, "width must be an integer"),
        ({"rules": knight.Rules(moves=[])}, ValueError, "moves is empty"),
        ({"rules": knight.Rules(moves=(1, 2))}, TypeError, "moves[0] must be a (row, column) pair"),
        ({"rules": knight.Rules(moves=[(1, 2**31)])}, ValueError, "moves[0][1] must fit"),
        ({"region": knight.Region(row=0.5, column=0, height=1, width=1)}, TypeError, "region.row"),
        ({"log": True, "exact": True}, ValueError, "choose log or exact"),
    ],
)
def test_table_options_are_checked(client, options, error, message):
    with pytest.raises(error, match=re.escape(message)):
        client.survival_table(**{"n": 8, "k": 2} | options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"servers": []}, "at least one server"),
        ({"servers": "http://localhost:1"}, "host:port"),
        ({"token": "secret\n"}, "without its line break"),
        ({"timeout": 0}, "timeout must be"),
        ({"retry_for": float("nan")}, "retry_for must be"),
    ],
)
def test_client_options_are_checked(options, message):
    with pytest.raises(ValueError, match=message):
        knight.Client(**options)


def test_shapes_that_do_not_broadcast_are_named(client):
    with pytest.raises(ValueError, match=re.escape("row (2,), column (3,)")):
        client.survival(8, 1, [0, 1], [0, 1, 2])


@pytest.mark.parametrize("method", ["survival", "exact_survival", "distribution"])
def test_a_refused_query_says_why(client, method):
    with pytest.raises(knight.QueryError, match=r"^n=8, k=0, row=99, column=0: .*99") as raised:
        getattr(client, method)(8, 0, 99, 0)
    assert (raised.value.code, raised.value.field) == ("invalid_argument", "row")


def test_a_range_that_runs_backwards_is_refused(client):
    with pytest.raises(knight.QueryError) as raised:
        list(client.survival_tables(8, 5, 4))
    assert raised.value.field == "last_k"


def test_too_large_a_table_is_refused_before_it_is_allocated(client):
    with pytest.raises(knight.QueryError) as raised:
        client.survival_table(10**18, 1)
    assert raised.value.code == "over_limit"


def test_a_failure_in_an_array_is_located_and_the_other_answers_are_kept(client):
    k, row = np.full((3, 20_000), 2), np.zeros((3, 20_000), int)
    row[1, 5], k[1, 9], row[2, 7] = 33, -1, 44
    with pytest.raises(knight.BatchError) as raised:
        client.survival(3, k, row, 0)

    error = pickle.loads(pickle.dumps(raised.value))
    assert str(error).startswith(
        "3 of 60000 queries failed; the first, at [1, 5], is n=3, k=2, row=33"
    )
    assert (error.index, error.field) == ((1, 5), "row")
    assert "33" in error.message
    np.testing.assert_array_equal(error.answers, np.where((k < 0) | (row > 2), np.nan, 0.0625))
