"""The driver's side: check the columns, and bring each group's rows together."""

from collections.abc import Sequence

from pyspark.sql import DataFrame
from pyspark.sql import functions as sql
from pyspark.sql.types import AtomicType, StructType, VariantType

from knight._channels import addresses
from knight._game import Rules, encode_rules, mask_height
from knight._integers import integer
from knight._quantities import Quantity, encode_quantity
from knight._tls import Tls
from knight._transport import Settings
from knight.spark._columns import Columns
from knight.spark._task import Task
from knight.v1 import knight_pb2 as pb

_SPARK_DEFAULT_PARTITIONS = 200


def with_answers(
    queries: DataFrame,
    servers: str | Sequence[str] | None = None,
    *,
    binary: str | None = None,
    quantity: Quantity = "survival",
    rules: Rules | None = None,
    tls: Tls | None = None,
    token: str | None = None,
    timeout: float | None = None,
    retry_for: float = 60.0,
    rows_per_task: int = 1_000_000,
) -> DataFrame:
    """Adds the answer, its logarithm and `error` to the rows, in no particular order.

    The first two are `probability` and `log_probability` for survival and arrival, and otherwise
    named after the quantity. A row that has no answer gets nulls and the reason in `error`.

    Args:
        queries: Has integer columns `n`, `row` and `column`, and `k` for survival or for arrival
            within k moves. Other columns are kept.
        servers: "host:port" of each server. Each (n, k) goes to one of them while that one is up.
        binary: In place of `servers`, the `knight` program on the executors, for each task to run.
        quantity: "survival", "arrival", "expected_moves", "moves_variance" or "return_moves".
        rules: The same for all rows.
        tls, token, timeout, retry_for: As for `Client`. The timeout is per Arrow batch.
        rows_per_task: An (n, k) with more rows than this is split among tasks.
    """
    if (servers is None) == (binary is None):
        raise ValueError("give either servers or binary")
    if binary is not None and (tls is not None or token is not None):
        raise ValueError("tls and token apply to servers, not to binary")
    if integer("rows_per_task", rows_per_task) < 1:
        raise ValueError(f"rows_per_task must be at least 1, not {rows_per_task}")
    columns = Columns.of(quantity, queries.schema)
    task = Task(
        servers=[] if servers is None else addresses(servers),
        binary=binary,
        settings=Settings(tls, token, timeout, retry_for),
        template=pb.QueryBatch(
            quantity=encode_quantity(quantity), rules=encode_rules(rules, None), with_log=True
        ),
        columns=columns,
        mask_height=mask_height(rules),
    )

    # Under these names the caller's columns clash with none of ours and need no quoting.
    kept = queries.toDF(*(f"kept_{i}" for i in range(len(queries.columns))))
    positions = columns.locate(queries.schema)
    rows = kept.withColumns({name: kept[at].cast("long") for name, at in positions.items()})
    owner = sql.pmod(sql.xxhash64(*columns.group), sql.lit(max(1, len(task.servers))))
    rows = _partition(rows, list(columns.group), rows_per_task).select(
        *kept.columns, *columns.query, owner.alias("owner")
    )
    answered = rows.mapInArrow(task.run, StructType([*kept.schema, *columns.added]))
    return answered.toDF(*queries.columns, *columns.added.names)


def _partition(rows: DataFrame, group: list[str], rows_per_task: int) -> DataFrame:
    """Puts each group in one partition, or a huge one in several, with its rows adjacent."""
    huge = (
        rows.groupBy(*group)
        .agg(sql.ceil(sql.count("*") / rows_per_task).alias("pieces"))
        .where(sql.col("pieces") > 1)
    )
    # The piece follows from the row's content. Were it random, a retried shuffle could send a
    # row to another partition than the first time, and so lose or double it.
    hashable = [
        field.name
        for field in rows.schema
        if isinstance(field.dataType, AtomicType) and not isinstance(field.dataType, VariantType)
    ]
    piece = sql.pmod(sql.xxhash64(*hashable), sql.col("pieces"))
    # A stated number stops Spark from merging partitions that are small in bytes but not in work.
    # Some platforms allow "auto" for the setting.
    setting = rows.sparkSession.conf.get("spark.sql.shuffle.partitions") or ""
    partitions = int(setting) if setting.strip().isdecimal() else _SPARK_DEFAULT_PARTITIONS
    return (
        rows.join(sql.broadcast(huge), group, "left")
        .repartition(partitions, *group, piece)
        .sortWithinPartitions(*group)
    )
