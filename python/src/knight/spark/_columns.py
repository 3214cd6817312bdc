"""Which columns a quantity reads, and which it adds."""

from dataclasses import dataclass
from typing import Self

from pyspark.sql.types import (
    DoubleType,
    FloatType,
    IntegralType,
    LongType,
    StringType,
    StructField,
    StructType,
)

from knight._quantities import Quantity


@dataclass(frozen=True)
class Columns:
    """`group` names the columns that pick a table, and `answer` the first of those added."""

    group: tuple[str, ...]
    answer: str

    @classmethod
    def of(cls, quantity: Quantity, has_k: bool) -> Self:
        if quantity == "arrival" and not has_k:
            return cls(("n",), "probability")
        if quantity in ("survival", "arrival"):
            return cls(("n", "k"), "probability")
        return cls(("n",), quantity)

    @property
    def query(self) -> list[str]:
        return [*self.group, "row", "column"]

    @property
    def added(self) -> StructType:
        return (
            StructType()
            .add(self.answer, DoubleType())
            .add(f"log_{self.answer}", DoubleType())
            .add("error", StringType())
        )

    @property
    def table(self) -> StructType:
        """The schema of `tables`, which has no errors."""
        numbers = [StructField(name, LongType()) for name in self.query]
        return StructType([*numbers, *self.added.fields[:2]])

    def locate(self, schema: StructType) -> dict[str, int]:
        """The position of each query column, in a schema that has room for the added ones."""
        names = lower_names(schema)
        for name in self.added.names:
            if name in names:
                raise ValueError(f"the queries already have a column {name!r}; rename or drop it")
        for name in self.query:
            if names.count(name) != 1:
                raise ValueError(f"the queries need one column {name!r}, but have {schema.names}")
            kind = schema[names.index(name)].dataType
            if not isinstance(kind, IntegralType | FloatType | DoubleType):
                raise TypeError(f"column {name!r} must hold integers, not {kind.simpleString()}")
        return {name: names.index(name) for name in self.query}


def lower_names(schema: StructType) -> list[str]:
    # Spark ignores letter case too.
    return [name.lower() for name in schema.names]
