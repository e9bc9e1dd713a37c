"""Collapse a basic dependency tree into a graph of content words (de Marneffe et al. 2006).

Stanford, ClearNLP and Universal trees give the same kind of graph. The first two make a
preposition the head of its object, so they are first turned round to the Universal shape.
"""

from collections import defaultdict
from collections.abc import Set

from pipeline.corpus.records import Dependency
from pipeline.parsing.syntax import NO_HEAD, Syntax

STANFORD_NAMES = {
    "acl": "vmod",
    "acl:relcl": "rcmod",
    "aux:pass": "auxpass",
    "cc:preconj": "preconj",
    "compound": "nn",
    "compound:prt": "prt",
    "csubj:pass": "csubjpass",
    "det:predet": "predet",
    "fixed": "mwe",
    "nmod:npmod": "npadvmod",
    "nmod:poss": "poss",
    "nsubj:pass": "nsubjpass",
    "nummod": "num",
    "obj": "dobj",
    "obl:npmod": "npadvmod",
    "relcl": "rcmod",
}
OBJECTS = ("pobj", "pcomp")
CONJUNCTIONS = {"&": "and", "as_well_as": "and", "well": "and", "as": "and"}


class Tree:
    """A dependency tree that is being rewritten. The tokens of mentions are never dissolved."""

    def __init__(self, syntax: Syntax, mention_tokens: Set[int]) -> None:
        self.words = [word.lower() for word in syntax.words]
        self.tags = syntax.tags
        self.mention_tokens = mention_tokens
        self.heads = list(syntax.heads)
        self.labels = [STANFORD_NAMES.get(label, label) for label in syntax.relations]
        self.children: defaultdict[int, list[int]] = defaultdict(list)
        for token, head in enumerate(self.heads):
            self.children[head].append(token)
        self.prepositions: dict[int, list[int]] = {}  # the words of each object's preposition

    def move(self, token: int, head: int | None) -> None:
        """Attach a token elsewhere or, with `None`, leave it without an edge."""
        self.children[self.heads[token]].remove(token)
        self.heads[token] = NO_HEAD if head is None else head
        self.children[self.heads[token]].append(token)

    def below(self, token: int, *labels: str) -> list[int]:
        """Return a token's dependents with one of these labels, from left to right."""
        return sorted([child for child in self.children[token] if self.labels[child] in labels])

    def absorb(self, word: int, content: int) -> None:
        """Make a preposition, with the rest of its idiom, a part of its object's label."""
        idiom = [part for part in self.below(word, "mwe") if part not in self.mention_tokens]
        for part in (word, *idiom):
            for child in list(self.children[part]):
                if child not in idiom:
                    self.move(child, content)
            self.move(part, None)
        self.prepositions[content] = sorted([word, *idiom, *self.prepositions.get(content, [])])

    def collapse_prepositions(self) -> None:
        """Dissolve prepositions from the right, so that in "from within X" the inner goes first."""
        for token in reversed(range(len(self.heads))):
            if token in self.mention_tokens or not self.words[token].isalpha():
                continue
            head, label = self.heads[token], self.labels[token]
            is_case = label == "case" and head != NO_HEAD and self.tags[token] != "POS"
            if is_case or (label == "mark" and self.marks_gerund(token)):
                self.absorb(token, head)
            elif self.children[token] and (objects := self.below(token, *OBJECTS)):
                self.lift_objects(token, objects)

    def lift_objects(self, preposition: int, objects: list[int]) -> None:
        """Hang a preposition's objects from its head. A root hands over to one object only."""
        head = self.heads[preposition]
        for content in objects[:1] if head == NO_HEAD else objects:
            self.move(content, head)
            self.labels[content] = self.labels[preposition]
        self.absorb(preposition, objects[0])
        self.prepositions.update(dict.fromkeys(objects, self.prepositions[objects[0]]))

    def marks_gerund(self, token: int) -> bool:
        """Spot the "by" of "by binding", which only Universal trees call a marker."""
        head = self.heads[token]
        gerund = head != NO_HEAD and self.tags[head] == "VBG" and self.tags[token] == "IN"
        return gerund and not self.below(head, "nsubj")

    def label(self, token: int, labelled_by: int) -> str:
        """Name the edge into a token, by its preposition or else as that into `labelled_by`."""
        words = self.prepositions.get(token) or self.prepositions.get(labelled_by)
        return "prep_" + self.spell(words) if words else self.labels[labelled_by]

    def spell(self, tokens: list[int]) -> str:
        return "_".join(self.words[token] for token in tokens)

    def coordinations(self) -> dict[int, list[int]]:
        """Return the later conjuncts of each first one. ClearNLP's chains are flattened."""
        found = defaultdict(list)
        for token, label in enumerate(self.labels):
            if label == "conj" and self.heads[token] != NO_HEAD:
                first = self.heads[token]
                while self.labels[first] == "conj" and self.heads[first] != NO_HEAD:
                    first = self.heads[first]
                found[first].append(token)
        return found

    def conjunction_labels(self, first: int, later: list[int]) -> list[str]:
        """Label each conjunct by the conjunction just before it, or the next: "A, B or C"."""
        words = sorted(cc for member in (first, *later) for cc in self.below(member, "cc"))
        labels = []
        for previous in (first, *later[:-1]):
            word = next((cc for cc in words if cc > previous), words[-1] if words else None)
            if word is None or word in self.mention_tokens:
                labels.append("conj")
            else:
                spelled = self.spell(sorted([word, *self.below(word, "mwe")]))
                labels.append("conj_" + CONJUNCTIONS.get(spelled, spelled))
        return labels

    def above_mentions(self) -> set[int]:
        """Return the mentions' tokens and all their ancestors."""
        found: set[int] = set()
        for token in self.mention_tokens:
            while token != NO_HEAD and token not in found:
                found.add(token)
                token = self.heads[token]
        return found


def collapse(syntax: Syntax, mention_tokens: Set[int]) -> list[Dependency]:
    """Return the sorted edges of the collapsed graph."""
    tree = Tree(syntax, mention_tokens)
    tree.collapse_prepositions()
    edges = []
    conjuncts = set()
    for first, later in tree.coordinations().items():
        conjuncts.update(later)
        for token, label in zip(later, tree.conjunction_labels(first, later), strict=True):
            edges.append(Dependency(first, token, label))
            if tree.heads[first] != NO_HEAD:
                edges.append(Dependency(tree.heads[first], token, tree.label(token, first)))
    needed = tree.above_mentions()
    for token, head in enumerate(tree.heads):
        if head == NO_HEAD or token in conjuncts:
            continue
        if tree.labels[token] not in ("punct", "cc") or token in needed:
            edges.append(Dependency(head, token, tree.label(token, token)))
    return sorted(edges)
