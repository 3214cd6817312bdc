"""Rows per second into Parquet: spark-submit python/benches/spark_job.py

`with_answers` reads random queries from Parquet. Its peer is the same job without the answers:
read, shuffle by group, sort, write. `tables` makes about as many rows, and reads nothing.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import SparkSession

sys.path.append(str(Path(__file__).parents[1] / "tests"))

import reference
from knight.spark import tables, with_answers
from processes import Server

ROWS = 10_000_000
BOARDS, MOVES = range(1, 67), range(101)
TABLE_ROWS = sum(n * n for n in BOARDS) * len(MOVES)
ROUNDS = 3
COLUMNS = ["n", "k", "row", "column"]


def check(output, rows):
    table = pq.read_table(output)
    assert table.num_rows == rows
    sample = table.take(list(range(0, rows, 100)))
    expected = reference.lookup(*(sample[name].to_numpy() for name in COLUMNS))
    reference.assert_close(sample["probability"].to_numpy(), expected, 1e-12)


def main():
    with (
        tempfile.TemporaryDirectory() as directory,
        SparkSession.builder.config("spark.sql.shuffle.partitions", 8).getOrCreate() as spark,
        Server() as a,
        Server() as b,
    ):
        spark.sparkContext.setLogLevel("WARN")
        source, output = f"{directory}/queries.parquet", f"{directory}/answers"
        pq.write_table(pa.table(list(reference.random_queries(ROWS)), COLUMNS), source)
        queries = spark.read.parquet(source)
        one, two = a.address, [a.address, b.address]
        jobs = {
            "no answers": lambda: queries.repartition(8, "n", "k").sortWithinPartitions("n", "k"),
            "with_answers, one server": lambda: with_answers(queries, one),
            "with_answers, two servers": lambda: with_answers(queries, two),
            "tables, one server": lambda: tables(spark, BOARDS, MOVES, one),
            "tables, two servers": lambda: tables(spark, BOARDS, MOVES, two),
        }
        rates = {name: [] for name in jobs}
        for _ in range(1 + ROUNDS):
            for name, job in jobs.items():
                rows = TABLE_ROWS if name.startswith("tables") else ROWS
                start = time.perf_counter()
                job().write.parquet(output, mode="overwrite")
                rates[name].append(rows / (time.perf_counter() - start))
                if name != "no answers":
                    check(output, rows)
        for name, (_warm_up, *measured) in rates.items():
            print(
                f"{name}: {statistics.median(measured):,.0f} rows/s "
                f"({min(measured):,.0f} to {max(measured):,.0f})"
            )


if __name__ == "__main__":
    main()
