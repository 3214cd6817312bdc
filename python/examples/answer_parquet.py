"""A Spark job that reads queries from Parquet and writes them, with answers, to Parquet.

spark-submit answer_parquet.py queries.parquet answers.parquet --server a:50051 --server b:50051
"""

import argparse
import os

from pyspark.sql import SparkSession

import knight
from knight.spark import with_answers


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, epilog="KNIGHT_TOKEN gives a token.")
    parser.add_argument("input", help="Parquet with integer columns n, k, row and column")
    parser.add_argument("output", help="a directory that does not exist yet")
    where = parser.add_mutually_exclusive_group(required=True)
    where.add_argument("--server", action="append", help="host:port, once for each server")
    where.add_argument("--binary", help="the knight program on the executors")
    parser.add_argument("--tls-ca", help="use TLS, and trust this authority")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    spark = SparkSession.builder.appName("knight").getOrCreate()
    answers = with_answers(
        spark.read.parquet(arguments.input),
        arguments.server,
        binary=arguments.binary,
        tls=knight.Tls(ca=arguments.tls_ca) if arguments.tls_ca else None,
        token=os.environ.get("KNIGHT_TOKEN") if arguments.server else None,
    )
    answers.write.parquet(arguments.output)
    spark.stop()


if __name__ == "__main__":
    main()
