"""`show`: one pair, as the parser and the kernels see it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pipeline.data.datasets import load
from pipeline.data.filling import naming_the_pair
from pipeline.data.grams import check_fit, read_kernels
from pipeline.evaluation.presets import REPORT
from pipeline.kernels import read_kernel
from pipeline.kernels.structure.graphs import graph_of, path_tokens
from pipeline.kernels.structure.symbols import CONSTANTS, roles_of
from pipeline.report.pair import PairView, marked_pieces
from pipeline.runtime.arguments import Folder, listed
from pipeline.runtime.outputs import check_output, whole_file


def show(
    name: str,
    pair: str,
    kernels: str | Sequence[str] | None = None,
    *,
    picture: str | Path | None = None,
    cache: Folder = None,
) -> PairView:
    """Describe a pair by its id. `picture` names a .png, .svg or .pdf file to draw it in.

    The default kernels are those of sl, st and kbsps that the corpus's analyses allow.
    """
    dataset = load(name, cache=cache)
    dataset.require("sentences", "`show`")
    path = None if picture is None else check_output(picture)
    row, parses = dataset.row_of(pair), dataset.inputs
    usual = [k for k in map(read_kernel, REPORT.kernels) if set(k.needs) <= dataset.contents]
    chosen = read_kernels(kernels) if listed(kernels) else usual
    check_fit([dataset], chosen)
    number = parses.columns.pair_sentence[row]
    sentence, parse = dataset.sentences[number], parses.sentence(number)
    first, second = parse.pairs[row - np.searchsorted(parses.columns.pair_sentence, number)]
    features = {}
    for kernel in chosen:
        with naming_the_pair(kernel, dataset):
            features[str(kernel)] = kernel.explain(parses, row)
    view = PairView(
        name=dataset.name,
        id=pair,
        label=int(dataset.rows.labels[row]) or None,
        sentence=marked_pieces(
            sentence["text"], *(sentence["mentions"][m] for m in (first, second))
        ),
        words=parse.words,
        tags=parse.tags,
        roles=[CONSTANTS[-role - 1] if role else "" for role in roles_of(parses.columns, row)],
        tree=parse.nodes,
        edges=parse.edges,
        path=path_tokens(parses.columns, graph_of(parses.columns), row),
        features=features,
    )
    if path:
        from pipeline.report.pair_picture import draw

        with whole_file(path) as draft:
            draw(view, draft)
    return view
