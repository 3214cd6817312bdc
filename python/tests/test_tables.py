"""Whole boards as 2-D arrays."""

import numpy as np

import knight
import reference
from reference import assert_close

DRIFTING = [(1, 2), (0, 1), (-1, 0)]


def test_a_rectangle_is_indexed_by_row_then_column(client):
    table = client.survival_table(5, 4, rules=knight.Rules(width=9, moves=DRIFTING))
    assert_close(table, reference.survival(5, 4, 9, DRIFTING))


def test_a_table_of_many_chunks(client):
    assert_close(client.survival_table(800, 1), reference.survival(800, 1))


def test_a_row_longer_than_a_chunk(client):
    moves = [(0, 1), (0, -2)]
    table = client.survival_table(1, 2, rules=knight.Rules(width=600_000, moves=moves))
    assert_close(table, reference.survival(1, 2, 600_000, moves))


def test_a_range_includes_its_last_k(client):
    tables = list(client.survival_tables(8, 3, 12))
    assert_close(tables, [reference.survival(8, k) for k in range(3, 13)])


def test_a_table_may_be_written_to(client):
    assert client.survival_table(3, 2).flags.writeable


def test_an_abandoned_range_leaves_the_client_usable(client):
    tables = client.survival_tables(50, 0, 2000)
    assert (next(tables) == 1).all()
    tables.close()
    assert client.survival(3, 2, 0, 0) == 0.0625


def test_a_region_of_a_huge_board(client):
    n = 10**18
    region = knight.Region(row=n - 3, column=0, height=3, width=4)
    assert_close(client.survival_table(n, 5, region=region), reference.survival(25, 5)[-3:, :4])


def test_logarithms(client):
    expected = np.log(reference.survival(8, 20).astype(float))
    assert_close(client.survival_table(8, 20, log=True), expected)


def test_exact_tables(client):
    assert client.survival_table(6, 40, exact=True).tolist() == reference.survival(6, 40).tolist()


def test_expected_moves(client):
    assert_close(client.expected_moves_table(6), reference.expected_moves(6), 1e-12)
    assert_close(
        client.expected_moves_table(6, exact=True).astype(float), reference.expected_moves(6), 1e-12
    )


def test_a_distribution(client):
    rules = knight.Rules(width=9, moves=DRIFTING)
    expected = reference.distribution(6, 4, 2, 1, 9, DRIFTING)
    assert_close(client.distribution(6, 4, 2, 1, rules=rules), expected)
    assert client.distribution(6, 4, 2, 1, rules=rules, exact=True).tolist() == expected.tolist()
