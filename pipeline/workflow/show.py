"""`show`: one pair, as the parser and the kernels see it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pipeline.data.datasets import CorpusDataset, check_fit, load
from pipeline.data.grams import bind, naming_the_pair
from pipeline.data.guard import OutputGuard
from pipeline.kernels import KernelLike, read_kernels
from pipeline.kernels.structure.graphs import graph_of, path_tokens
from pipeline.kernels.structure.symbols import CONSTANTS, roles_of
from pipeline.report.pair import PairView, marked_pieces
from pipeline.runtime.arguments import Folder
from pipeline.runtime.outputs import whole_file

USUAL_KERNELS = ("sl", "st", "kbsps")  # one each on words, on the tree and on the graph


def show(
    name: str,
    pair: str,
    kernels: KernelLike | Sequence[KernelLike] | None = None,
    *,
    picture: str | Path | None = None,
    cache: Folder = None,
) -> PairView:
    """Describe one pair: its sentence, tree, dependency graph and features.

    Parameters
    ----------
    name : str
        A corpus in the cache.
    pair : str
        The pair's id, as in `load(name).rows.ids`.
    kernels : str, Kernel or function, or a list of them
        Whose features to list. By default those of sl, st and kbsps that the parses allow.
    picture : str or Path, optional
        A .png, .svg or .pdf file to draw the pair in.
    cache : str or Path, optional
        The cache folder. By default $PIPELINE_CACHE, or else ./cache.

    Returns
    -------
    PairView
        A notebook shows it as a picture.

    Examples
    --------
    >>> first_id = pipeline.load("sample").rows.ids[0]
    >>> pipeline.show("sample", first_id, "sl").strongest("sl", 3)
    """
    corpus = load(name, cache=cache)
    corpus.require("sentences", "`show`")
    assert isinstance(corpus, CorpusDataset)
    path = None if picture is None else OutputGuard([], cache).file(picture)
    row = corpus.row_of(pair)
    if kernels:
        chosen = read_kernels(kernels)
    else:
        chosen = [k for k in read_kernels(USUAL_KERNELS) if set(k.needs) <= corpus.contents]
    check_fit([corpus], chosen)
    features = {}
    for kernel in chosen:
        with naming_the_pair(kernel, corpus):
            features[str(kernel)] = bind(kernel, corpus).explain(corpus.inputs, row)
    view = view_of(corpus, row, features)
    if path is not None:
        from pipeline.report.pair_picture import draw

        with whole_file(path) as draft:
            draw(view, draft)
    return view


def view_of(corpus: CorpusDataset, row: int, features: dict[str, dict[str, float]]) -> PairView:
    """Gather what is shown of the pair in this row."""
    columns = corpus.inputs.columns
    number = columns.pair_sentence[row]
    sentence = corpus.sentences[number]
    parse = corpus.inputs.sentence(number)
    first, second = parse.pairs[row - np.searchsorted(columns.pair_sentence, number)]
    return PairView(
        name=corpus.name,
        id=corpus.rows.ids[row],
        label=int(corpus.rows.labels[row]) or None,
        sentence=marked_pieces(sentence.text, sentence.mentions[first], sentence.mentions[second]),
        words=parse.words,
        tags=parse.tags,
        roles=[CONSTANTS[-role - 1] if role else "" for role in roles_of(columns, row)],
        tree=parse.nodes,
        edges=parse.edges,
        path=path_tokens(columns, graph_of(columns), row),
        features=features,
    )
