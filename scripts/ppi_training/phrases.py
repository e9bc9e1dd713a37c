"""Model-written sentences for the laboratory's ways of reporting a binding.

They are common in full texts, and the corpora, which are mostly abstracts, have too few of them.
"""

import itertools
import re

from pipeline.corpus.document import Document, Mention, Relation

PHRASES = (
    *("co-immunoprecipitated with", "co-immunoprecipitates with", "was co-immunoprecipitated with"),
    *("coimmunoprecipitated with", "coimmunoprecipitates with", "was coimmunoprecipitated with"),
    *("co-precipitated with", "coprecipitated with", "co-purified with", "copurifies with"),
    *("pulled down", "was pulled down by", "was cross-linked to", "dimerizes with"),
    *("is a ligand for", "is a ligand of", "is a receptor for", "is a binding partner of"),
)
NAMES = ("Abc1", "DEF2", "Ghi3")  # the first binds the second, and the third takes no part
FRAMES = (
    "Abc1 {} DEF2.",
    "We found that Abc1 {} DEF2 in cells that lack Ghi3.",
    "Although Ghi3 levels were normal, endogenous Abc1 {} DEF2.",
    "In these extracts, Abc1 {} DEF2, and Ghi3 served as a control.",
)


def written_documents() -> list[Document]:
    documents = []
    for number, (phrase, frame) in enumerate(itertools.product(PHRASES, FRAMES)):
        text = frame.format(phrase)
        mentions = [
            Mention(name[0], name[0], (name.span(),), "Protein")
            for name in re.finditer("|".join(NAMES), text)
        ]
        relation = Relation(NAMES[0], NAMES[1], "Binding", directed=False)
        documents.append(Document(f"written{number}", text, mentions, [relation], group=phrase))
    return documents
