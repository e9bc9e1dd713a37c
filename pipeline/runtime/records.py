"""A list of results that a notebook shows as a table."""

import dataclasses
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    import pandas as pd

Record = TypeVar("Record")


def fields_of(record: object) -> dict[str, object]:
    """Give a dataclass's or a named tuple's fields, less the bulky ones that its repr omits."""
    if dataclasses.is_dataclass(record):
        names = [field.name for field in dataclasses.fields(record) if field.repr]
    else:
        names = list(getattr(record, "_fields", ()))
    return {name: getattr(record, name) for name in names}


class Records(list[Record]):
    """A list of results, which shows as a table in a notebook and converts to a DataFrame.

    Examples
    --------
    >>> results = pipeline.evaluate("sample", "sl", "svm")
    >>> results[0].f1
    >>> results.to_frame()[["method", "f1", "auc"]]
    """

    def to_frame(self) -> "pd.DataFrame":
        """Make a pandas DataFrame with one row a result and one column a field."""
        import pandas as pd

        return pd.DataFrame([fields_of(record) for record in self])

    def _repr_html_(self) -> str:
        # The class keeps a notebook from reading dollar signs in the text as mathematics.
        return self.to_frame().to_html(max_rows=60, classes="tex2jax_ignore mathjax_ignore")
