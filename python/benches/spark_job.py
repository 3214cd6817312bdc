"""Rows per second from Parquet to Parquet: spark-submit python/benches/spark_job.py

The peer is the same job without the answers: read, shuffle by group, sort, write.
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
from knight.spark import with_answers
from processes import Server

ROWS = 10_000_000
ROUNDS = 3
COLUMNS = ["n", "k", "row", "column"]


def check(output):
    table = pq.read_table(output)
    assert table.num_rows == ROWS
    sample = table.take(list(range(0, ROWS, 100)))
    expected = reference.lookup(*(sample[name].to_numpy() for name in COLUMNS))
    reference.assert_close(sample["probability"].to_numpy(), expected)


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
        jobs = {
            "no answers": lambda: queries.repartition(8, "n", "k").sortWithinPartitions("n", "k"),
            "one server": lambda: with_answers(queries, a.address),
            "two servers": lambda: with_answers(queries, [a.address, b.address]),
        }
        seconds = {name: [] for name in jobs}
        for _ in range(1 + ROUNDS):
            for name, job in jobs.items():
                start = time.perf_counter()
                job().write.parquet(output, mode="overwrite")
                seconds[name].append(time.perf_counter() - start)
                if name != "no answers":
                    check(output)
        for name, (_warm_up, *times) in seconds.items():
            print(f"{name}: {ROWS / statistics.median(times):,.0f} rows/s")


if __name__ == "__main__":
    main()
