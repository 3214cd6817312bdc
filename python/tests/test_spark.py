"""Spark with two executor processes, against real servers."""

import math
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pyspark
import pytest
from pyspark.sql import SparkSession
from pyspark.sql.functions import spark_partition_id

import knight
import reference
from chain import Chain
from knight.spark import with_answers
from processes import KNIGHT, PATIENCE, ROOT, Server, wait_until
from reference import assert_close

pytestmark = pytest.mark.spark

SETTINGS = {
    "spark.master": "local-cluster[2,1,1024]",
    "spark.driver.host": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.sql.shuffle.partitions": "12",
    # Without this, Spark's own retries could hide a client that gives up.
    "spark.task.maxFailures": "1",
}
# Each of these boards is small enough for its k to need a table of its own.
GROUPS = [(400 + i, 1000 + i) for i in range(48)]
ROWS = 96_000


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_HOME", str(Path(pyspark.__file__).parent))
        patch.setenv("SPARK_SCALA_VERSION", "2.13")
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.chdir(tmp_path_factory.mktemp("spark"))
        yield


@pytest.fixture(scope="module")
def spark(environment):
    with SparkSession.builder.config(map=SETTINGS).getOrCreate() as spark:
        yield spark


def write_parquet(path, n, k, row, column):
    pq.write_table(
        pa.table({"id": np.arange(len(n)), "n": n, "k": k, "row": row, "column": column}), path
    )
    return str(path)


def by_id(frame):
    return frame.toArrow().sort_by("id")


@pytest.fixture(scope="module")
def expensive(spark, tmp_path_factory):
    """Shuffled rows of GROUPS, all near enough to an edge to need the table."""
    random = np.random.default_rng(0)
    n, k = random.choice(GROUPS, ROWS).T
    path = tmp_path_factory.mktemp("queries") / "queries.parquet"
    return spark.read.parquet(write_parquet(path, n, k, *random.integers(0, 100, (2, ROWS))))


@pytest.fixture(scope="module")
def single_server_output(expensive, server):
    output = by_id(with_answers(expensive, server.address))
    assert output["id"].to_pylist() == list(range(ROWS))
    with knight.Client(server.address) as client:
        direct = client.survival(*(output[name] for name in ["n", "k", "row", "column"]))
    np.testing.assert_array_equal(output["probability"], direct)
    return output


@pytest.mark.parametrize("rows_per_task", [1_000_000, 500])
def test_two_servers_build_each_group_once(expensive, single_server_output, rows_per_task):
    with Server() as a, Server() as b:
        output = by_id(with_answers(expensive, [a.address, b.address], rows_per_task=rows_per_task))
        built = [a.info().groups_solved, b.info().groups_solved]
    assert output == single_server_output
    assert min(built) > 0
    assert sum(built) == len(GROUPS)


def test_killing_a_server_loses_and_doubles_nothing(expensive, single_server_output):
    with Server() as victim, Server() as survivor, ThreadPoolExecutor(1) as pool:
        job = pool.submit(by_id, with_answers(expensive, [victim.address, survivor.address]))
        wait_until(lambda: victim.info().queries or job.done(), "the job to start")
        victim.kill()
        assert job.result() == single_server_output
        # The survivor's own share is about half, so the kill came in the middle of the job.
        assert survivor.info().groups_solved > 0.7 * len(GROUPS)


def test_a_process_beside_each_executor(expensive, single_server_output):
    assert by_id(with_answers(expensive, binary=KNIGHT)) == single_server_output


def test_automatic_shuffle_partitions_are_accepted(spark, server, monkeypatch):
    # Apache Spark itself refuses to store this value, which other platforms allow.
    stored = type(spark.conf).get

    def get(conf, key, *default):
        return "auto" if key == "spark.sql.shuffle.partitions" else stored(conf, key, *default)

    queries = spark.range(1).selectExpr("3 n", "2 k", "0 row", "0 column")
    with monkeypatch.context() as patch:
        patch.setattr(type(spark.conf), "get", get)
        answers = with_answers(queries, server.address)
    # Running 200 tasks would take long, and show no more than the plan does.
    assert answers.rdd.getNumPartitions() == 200


def test_a_huge_group_is_spread_over_tasks(spark, server):
    queries = spark.range(200_000, numPartitions=1).selectExpr(
        "id", "3 n", "2 k", "0 row", "0 column"
    )
    answers = with_answers(queries, server.address, rows_per_task=5_000)
    tasks = answers.groupBy(spark_partition_id(), "probability").count().collect()
    assert {task.probability for task in tasks} == {0.0625}
    assert sum(task["count"] for task in tasks) == 200_000
    assert max(task["count"] for task in tasks) < 50_000


def test_bad_rows_get_their_own_errors_and_other_columns_are_kept(spark, server):
    rows = [
        (0, 3, 2, 0, 0, {"a": 1}),
        (1, 3, 2, 77, 0, None),
        (2, 3, 2, 88, 0, None),
        (3, 3, None, 0, 0, None),
        (4, 3, 1, 1, 1, None),
    ]
    schema = "id int, N short, K int, Row long, column byte, `my.tags` map<string, int>"
    queries = spark.createDataFrame(rows, schema)
    answers = sorted(with_answers(queries, server.address).collect())

    assert [tuple(answer[:6]) for answer in answers] == rows
    assert answers[0].__fields__ == [*queries.columns, "probability", "log_probability", "error"]
    assert (answers[0].probability, answers[0].error) == (0.0625, None)
    assert_close(answers[0].log_probability, math.log(0.0625))
    assert answers[1][6:8] == answers[2][6:8] == (None, None)
    assert "77" in answers[1].error
    assert "88" in answers[2].error
    assert answers[3][6:] == (None, None, "k is null")
    assert answers[4][6:] == (0, -math.inf, None)


def test_rules_apply_to_every_row(spark, server):
    queries = spark.range(8).selectExpr("id", "4 n", "3 k", "1 row", "id column")
    output = by_id(with_answers(queries, server.address, rules=knight.Rules(width=7)))
    assert_close(output["probability"][:7].to_numpy(), reference.survival(4, 3, width=7)[1])
    assert output["error"][7].as_py().startswith("column")


@pytest.mark.parametrize(
    ("quantity", "k_column", "k", "answer"),
    [
        ("arrival", ["3 K"], [3], "probability"),
        ("arrival", [], [None], "probability"),
        ("expected_moves", ["'not read' k"], [], "expected_moves"),
        ("moves_variance", [], [], "moves_variance"),
        ("return_moves", [], [], "return_moves"),
    ],
)
def test_other_quantities(spark, server, quantity, k_column, k, answer):
    # The wall parts a closed pocket from squares that end on the target or in the pit.
    game = {"width": 7, "moves": [(0, 1, 2), (0, -1)], "edges": "stay"}
    game |= {"pits": [(0, 3)], "targets": [(0, 6)]}
    expected = getattr(Chain(1, knight.Rules(walls=[(0, 2)], **game)), quantity)(*k)[0]
    rules = knight.Rules(walls=np.arange(7).reshape(1, 7) == 2, **game)
    queries = spark.range(9, numPartitions=1).selectExpr(
        "id", "if(id = 8, 2, 1) n", *k_column, "0 row", "id column"
    )
    output = by_id(with_answers(queries, server.address, quantity=quantity, rules=rules))

    assert output.column_names == [*queries.columns, answer, f"log_{answer}", "error"]
    assert_close(output[answer][:7].to_numpy(), expected, 1e-12)
    assert_close(np.exp(output[f"log_{answer}"][:7].to_numpy()), expected, 1e-12)
    *answered, off_the_board, other_board = output["error"].to_pylist()
    assert answered == [None] * 7
    assert off_the_board.startswith("column")
    assert other_board == "n must be 1, the height of the rules' mask"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"quantity": "variance"}, "quantity must be one of"),
        ({"quantity": "return_moves"}, "already have a column 'log_return_moves'"),
        ({"rules": knight.Rules(walls=np.ones((3, 4), bool))}, "walls is a mask of 3 x 4"),
    ],
)
def test_bad_options_are_refused_on_the_driver(spark, options, message):
    queries = spark.range(1).selectExpr("3 n", "2 k", "0 row", "0 column", "0 log_return_moves")
    with pytest.raises(ValueError, match=message):
        with_answers(queries, binary=KNIGHT, **options)


@pytest.mark.parametrize(
    ("columns", "error", "message"),
    [
        (["3 n", "0 row", "0 column"], ValueError, "need one column 'k'"),
        (["3 n", "1 k", "2 K", "0 row", "0 column"], ValueError, "need one column 'k'"),
        (["3 n", "2.5D k", "0 row", "0 column"], TypeError, "'k' must hold integers, not double"),
        (["3 n", "2 k", "0 row", "0 column", "0 error"], ValueError, "already have .* 'error'"),
    ],
)
def test_bad_columns_are_refused_on_the_driver(spark, columns, error, message):
    with pytest.raises(error, match=message):
        with_answers(spark.range(1).selectExpr(*columns), binary=KNIGHT)


def test_the_parquet_job(environment, tmp_path):
    queries = reference.random_queries(50_000)
    command = [Path(os.environ["SPARK_HOME"]) / "bin/spark-submit"]
    command += [f"--conf={key}={value}" for key, value in SETTINGS.items()]
    command += [ROOT / "python/examples/answer_parquet.py"]
    command += [write_parquet(tmp_path / "queries.parquet", *queries), tmp_path / "answers"]
    with Server() as a, Server() as b:
        command += ["--server", a.address, "--server", b.address]
        subprocess.run(command, check=True, timeout=PATIENCE)

    output = pq.read_table(tmp_path / "answers").sort_by("id")
    assert output["id"].to_pylist() == list(range(50_000))
    assert_close(output["probability"].to_numpy(), reference.lookup(*queries))
