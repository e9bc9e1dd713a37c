"""The migration of a model's description from model format 1."""

from typing import IO

import msgspec

from pipeline.data.datasets import TableOrigin, TextOrigin
from pipeline.data.labels import POSITIVE
from pipeline.evaluation.decision import Decision
from pipeline.model.predictor import Description
from pipeline.tables.table import Table


class Record(msgspec.Struct):
    """The fields of format 1's model.json, apart from the members and the kernels."""

    trained_on: list[str]
    method: str
    settings: dict[str, object]
    multiplies: bool
    likelihood: str | None
    calibration: tuple[float, float]
    support_vectors: int
    parser: dict[str, object]
    parser_spec: str | None
    options: dict[str, object]
    classes: dict[str, int] | None


def upgrade_description(record: bytes, support: IO[bytes] | None) -> Description:
    """Describe a format 1 model, which is binary and has its threshold in its bias."""
    old = msgspec.json.decode(record, type=Record)
    origin: TextOrigin | TableOrigin
    fields: dict[str, object]
    if old.parser_spec is None and support is not None:
        columns = Table.load(support).names
        support.seek(0)
        fields = {"layout": old.options, "classes": old.classes, "columns": columns}
        origin = msgspec.convert(fields, TableOrigin)
    else:
        fields = {"parser_spec": old.parser_spec, "parser": old.parser, "pair_types": []}
        origin = msgspec.convert(fields | {"entity_types": old.options["entity_types"]}, TextOrigin)
    return Description(
        trained_on=old.trained_on,
        helpers=[],
        method=old.method,
        settings=old.settings,
        multiplies=old.multiplies,
        likelihood=old.likelihood,
        support_vectors=old.support_vectors,
        origin=origin,
        labels="binary",
        classes=[POSITIVE],
        decision=Decision(calibration=old.calibration),
    )
