"""How finely a job is cut."""

from pyspark.sql import SparkSession

from knight._integers import Whole, integer

_SPARK_DEFAULT_PARTITIONS = 200


def shuffle_partitions(spark: SparkSession) -> int:
    # Some platforms allow "auto" for the setting.
    setting = spark.conf.get("spark.sql.shuffle.partitions") or ""
    return int(setting) if setting.strip().isdecimal() else _SPARK_DEFAULT_PARTITIONS


def task_rows(rows_per_task: Whole) -> int:
    rows = integer("rows_per_task", rows_per_task)
    if rows < 1:
        raise ValueError(f"rows_per_task must be at least 1, not {rows}")
    return rows
