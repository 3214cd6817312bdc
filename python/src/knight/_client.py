"""The public face of the package: one method per question."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from knight import _batches, _tables
from knight._batches import Queries
from knight._channels import addresses
from knight._exact import fraction
from knight._game import Region, Rules, encode_region, encode_rules
from knight._integers import integer
from knight._tls import Tls
from knight._transport import Settings, Transport
from knight.v1 import knight_pb2 as pb

_Int = int | np.integer[Any]


class Client:
    """A connection to knight-service, which threads may share. It opens on first use.

    Args:
        servers: "host:port", or several of them to fall back on in turn.
        tls: Encrypt the connection.
        token: A bearer token from the server's token file.
        timeout: Seconds that each method may take, retries included.
        retry_for: Seconds to keep trying after a first failure. Any result renews them.
    """

    def __init__(
        self,
        servers: str | Sequence[str] = "localhost:50051",
        *,
        tls: Tls | None = None,
        token: str | None = None,
        timeout: float | None = None,
        retry_for: float = 10.0,
    ) -> None:
        self._transport = Transport(addresses(servers), Settings(tls, token, timeout, retry_for))

    def close(self) -> None:
        """Closes the connection and cancels the calls on it."""
        self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    @overload
    def survival(
        self,
        n: _Int,
        k: _Int,
        row: _Int,
        column: _Int,
        *,
        rules: Rules | None = None,
        log: bool = False,
    ) -> float: ...
    @overload
    def survival(
        self,
        n: ArrayLike,
        k: ArrayLike,
        row: ArrayLike,
        column: ArrayLike,
        *,
        rules: Rules | None = None,
        log: bool = False,
    ) -> NDArray[np.float64]: ...
    def survival(
        self,
        n: ArrayLike,
        k: ArrayLike,
        row: ArrayLike,
        column: ArrayLike,
        *,
        rules: Rules | None = None,
        log: bool = False,
    ) -> float | NDArray[np.float64]:
        """The probability of still being on the board after k moves from (row, column).

        The arguments broadcast. `log` gives the natural logarithm, which does not underflow.
        """
        queries = Queries(n=n, k=k, row=row, column=column)
        template = pb.QueryBatch(rules=encode_rules(rules), with_log=log)
        return _batches.solve_or_raise(self._transport, queries, template)

    @overload
    def expected_moves(
        self, n: _Int, row: _Int, column: _Int, *, rules: Rules | None = None
    ) -> float: ...
    @overload
    def expected_moves(
        self, n: ArrayLike, row: ArrayLike, column: ArrayLike, *, rules: Rules | None = None
    ) -> NDArray[np.float64]: ...
    def expected_moves(
        self, n: ArrayLike, row: ArrayLike, column: ArrayLike, *, rules: Rules | None = None
    ) -> float | NDArray[np.float64]:
        """The expected number of moves that land on the board. The arguments broadcast."""
        queries = Queries(n=n, row=row, column=column)
        template = pb.QueryBatch(quantity=pb.QUANTITY_EXPECTED_MOVES, rules=encode_rules(rules))
        return _batches.solve_or_raise(self._transport, queries, template)

    def exact_survival(
        self, n: _Int, k: _Int, row: _Int, column: _Int, *, rules: Rules | None = None
    ) -> Fraction:
        """`survival` for one square, without rounding."""
        return self._exact(pb.QUANTITY_SURVIVAL, rules, n=n, k=k, row=row, column=column)

    def exact_expected_moves(
        self, n: _Int, row: _Int, column: _Int, *, rules: Rules | None = None
    ) -> Fraction:
        """`expected_moves` for one square, without rounding."""
        return self._exact(pb.QUANTITY_EXPECTED_MOVES, rules, n=n, row=row, column=column)

    def survival_table(
        self,
        n: _Int,
        k: _Int,
        *,
        rules: Rules | None = None,
        region: Region | None = None,
        log: bool = False,
        exact: bool = False,
    ) -> NDArray[Any]:
        """`survival` for every start square, indexed [row, column].

        `region` picks part of the board. With `exact` the array holds Fractions.
        """
        fields = _table_fields(rules, region, log, exact, n=n, k=k)
        (table,) = _tables.tables(self._transport, pb.TableRequest(**fields))
        return table

    def survival_tables(
        self,
        n: _Int,
        k: _Int,
        last_k: _Int,
        *,
        rules: Rules | None = None,
        region: Region | None = None,
        log: bool = False,
        exact: bool = False,
    ) -> Iterator[NDArray[Any]]:
        """`survival_table` for k to last_k inclusive, from one pass, as they are read."""
        fields = _table_fields(rules, region, log, exact, n=n, k=k, last_k=last_k)
        return _tables.tables(self._transport, pb.TableRequest(**fields))

    def expected_moves_table(
        self,
        n: _Int,
        *,
        rules: Rules | None = None,
        region: Region | None = None,
        exact: bool = False,
    ) -> NDArray[Any]:
        """`expected_moves` for every start square, with the options of `survival_table`."""
        fields = _table_fields(rules, region, False, exact, n=n)
        request = pb.TableRequest(quantity=pb.QUANTITY_EXPECTED_MOVES, **fields)
        (table,) = _tables.tables(self._transport, request)
        return table

    def distribution(
        self,
        n: _Int,
        k: _Int,
        row: _Int,
        column: _Int,
        *,
        rules: Rules | None = None,
        region: Region | None = None,
        log: bool = False,
        exact: bool = False,
    ) -> NDArray[Any]:
        """The probability of standing on each square after k moves from (row, column).

        It has the options of `survival_table`.
        """
        fields = _table_fields(rules, region, log, exact, n=n, k=k, row=row, column=column)
        return _tables.distribution(self._transport, pb.DistributionRequest(**fields))

    def info(self) -> pb.Info:
        """The server's version, limits and counters."""
        (info,) = self._transport.fetch(
            1, lambda attempt, _done: attempt.unary(attempt.stub.GetInfo, pb.InfoRequest())
        )
        return info

    def _exact(
        self, quantity: pb.Quantity.ValueType, rules: Rules | None, **given: _Int
    ) -> Fraction:
        numbers = _checked(given)
        query = pb.Query(quantity=quantity, rules=encode_rules(rules), exact=True, **numbers)
        (answer,) = self._transport.fetch(
            1, lambda attempt, _done: attempt.unary(attempt.stub.SolveOne, query), numbers
        )
        return fraction(answer.exact)


def _checked(numbers: dict[str, _Int]) -> dict[str, Any]:
    return {name: integer(name, value) for name, value in numbers.items()}


def _table_fields(
    rules: Rules | None, region: Region | None, log: bool, exact: bool, **numbers: _Int
) -> dict[str, Any]:
    return _checked(numbers) | {
        "rules": encode_rules(rules),
        "region": encode_region(region),
        "with_log": log,
        "exact": exact,
    }
