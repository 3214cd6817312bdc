"""Answers a Spark DataFrame of queries. Needs the package's `spark` extra."""

from knight.spark._frame import with_answers

__all__ = ["with_answers"]
