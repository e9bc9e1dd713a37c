"""Hypothesis strategies for parsed sentences with every awkward trait that a corpus can have."""

from hypothesis import strategies as st

from pipeline.corpus.records import Dependency
from pipeline.parsing.parses import Node, Parse
from pipeline.parsing.stems import stem

# Some words are spelled like symbols or labels, which they must never be taken for.
WORDS = [
    "binds",
    "Binding",
    "of",
    "DNA",
    "A-B",
    ",",
    "-3.5",
    "p53",
    "FIRST",
    "CANDIDATE",
    "NP",
    ")",
]
TAGS = ["NN", "VBZ", "IN"]


@st.composite
def subtrees(draw, words, tags, start, end):
    """A leaf may cover several tokens."""
    if end - start == 1 or draw(st.integers(0, 9)) == 0:
        nodes = [Node(tags[start], 2, start, end), Node(words[start], 1, start, end)]
        if draw(st.integers(0, 3)):
            return nodes
    else:
        cuts = sorted(draw(st.sets(st.integers(start + 1, end - 1), min_size=1, max_size=3)))
        parts = zip([start, *cuts], [*cuts, end], strict=True)
        nodes = [node for a, b in parts for node in draw(subtrees(words, tags, a, b))]
    return [Node(draw(st.sampled_from(["NP", "VP"])), len(nodes) + 1, start, end), *nodes]


@st.composite
def sentences(draw):
    """Mentions overlap, repeat and have gaps. Graphs have cycles, loops and separate parts."""
    n = draw(st.integers(1, 8))
    token = st.integers(0, n - 1)
    words, tags, lemmas = (
        draw(st.lists(st.sampled_from(choices), min_size=n, max_size=n))
        for choices in (WORDS, TAGS, WORDS[:4])
    )
    label = st.sampled_from(["nsubj", "prep_of", "of"])
    edges = draw(st.lists(st.builds(Dependency, token, token, label), max_size=n))
    edges += [
        Dependency(draw(st.integers(0, i - 1)), i, draw(label))
        for i in range(1, n)
        if draw(st.integers(0, 5))
    ]
    mention = st.sets(token, min_size=1, max_size=draw(st.sampled_from([1, 1, 3]))).map(sorted)
    mentions = draw(st.lists(mention, min_size=2, max_size=3))
    order = sorted(range(len(mentions)), key=mentions.__getitem__)
    return Parse(
        words=words,
        tags=tags,
        lemmas=lemmas,
        stems=list(map(stem, words)),
        spans=[(2 * i, 2 * i + 1) for i in range(n)],
        heads=[-1] * n,
        relations=[""] * n,
        edges=edges,
        nodes=draw(subtrees(words, tags, 0, n)) if draw(st.integers(0, 9)) else [],
        mentions=mentions,
        pairs=[(a, b) for i, a in enumerate(order) for b in order[i + 1 :]],
        mention_types=[draw(st.sampled_from(["", "Gene", "Chemical"])) for _ in mentions],
        mention_names=[" ".join(words[token] for token in tokens) for tokens in mentions],
        mention_concepts=[draw(st.sampled_from(["", "-", "7157", "7157,4193"])) for _ in mentions],
    )


corpora = st.lists(sentences(), min_size=1, max_size=3)
