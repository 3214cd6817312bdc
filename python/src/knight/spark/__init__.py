"""Answers and whole tables as Spark DataFrames. Needs the package's `spark` extra."""

from knight.spark._frame import with_answers
from knight.spark._tables import tables

__all__ = ["tables", "with_answers"]
