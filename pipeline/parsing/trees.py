"""Build the flat form of a constituency tree, from phrases or from Penn brackets."""

import bisect
import re

from pipeline.corpus.records import Token
from pipeline.parsing.parses import Node
from pipeline.parsing.syntax import Phrase

BRACKET_ESCAPES = ("-LRB-", "-RRB-", "-LSB-", "-RSB-", "-LCB-", "-RCB-")
# For each of the Penn Treebank's escapes, a pattern of what the sentence's text may have there.
SPELLINGS = {
    **{escape: f"(?:{escape}|[][(){{}}])" for escape in BRACKET_ESCAPES},
    "``": '(?:``|["“])',
    "''": "(?:''|[\"”])",
    "\\/": r"\\?/",
    "\\*": r"\\?\*",
}
ESCAPED = re.compile("(" + "|".join(map(re.escape, SPELLINGS)) + ")")
TRACE = "-NONE-"


def nodes_from_phrases(phrases: list[Phrase], words: list[str], tags: list[str]) -> list[Node]:
    """Put a root above phrases in pre-order, and each word with its tag below them."""
    phrases = [Phrase("ROOT", 0, len(words)), *phrases]
    starts = [phrase.start for phrase in phrases]
    nodes = []
    number = 0
    for token, word in enumerate(words):
        while number < len(phrases) and starts[number] == token:
            label, start, end = phrases[number]
            phrases_inside = bisect.bisect_left(starts, end) - number  # with this one
            nodes.append(Node(label, phrases_inside + 2 * (end - start), start, end))
            number += 1
        nodes.append(Node(tags[token], 2, token, token + 1))
        nodes.append(Node(word, 1, token, token + 1))
    return nodes


def covered_tokens(leaves: list[str], tokens: list[Token], text: str) -> list[tuple[int, int]]:
    """Return the range of tokens under each leaf. A file may split tokens after parsing them."""
    if len(leaves) == len(tokens):
        return [(token, token + 1) for token in range(len(tokens))]
    starts = [token.span[0] for token in tokens]
    ends = [token.span[1] for token in tokens]
    covered = []
    cursor = 0
    for leaf in leaves:
        pattern = "".join(SPELLINGS.get(part, re.escape(part)) for part in ESCAPED.split(leaf))
        match = re.compile(pattern).search(text, cursor)
        if match is None:
            raise ValueError(f"the leaf {leaf!r} is not in the text")
        cursor = match.end()
        covered.append((bisect.bisect(ends, match.start()), bisect.bisect_left(starts, cursor)))
    return covered


def nodes_from_brackets(bracketing: str, tokens: list[Token], text: str) -> list[Node]:
    """Read Penn brackets, and raise `ValueError` if they are not a tree of this sentence."""
    from nltk import Tree

    tree = Tree.fromstring(bracketing)
    tagged = tree.pos()
    covered = iter(covered_tokens([leaf for leaf, tag in tagged if tag != TRACE], tokens, text))
    nodes: list[Node] = []

    def add(subtree: Tree) -> None:
        index = len(nodes)
        nodes.append(Node("", 0, 0, 0))  # filled in once the children are known
        for child in subtree:
            if not isinstance(child, str):
                add(child)
            elif subtree.label() == TRACE:
                nodes.append(Node(child, 1, 0, 0))
            else:
                nodes.append(Node(child, 1, *next(covered)))
        below = [node for node in nodes[index + 1 :] if node.start < node.end]
        span = (below[0].start, below[-1].end) if below else (0, 0)
        nodes[index] = Node(subtree.label(), len(nodes) - index, *span)

    if tagged:
        add(tree)
    return nodes
