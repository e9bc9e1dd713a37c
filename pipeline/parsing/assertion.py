"""Tell whether a sentence asserts, negates or only speculates about a pair's interaction.

What a sentence says about a pair lies on the shortest path between the two candidates in the
collapsed dependency graph. A cue counts only if it bears on that path. It may modify a word on
the path ("A does not bind B"), be one ("A fails to bind B"), or govern the path from above through
words that merely report ("binding of A to B was not detected"). So "binding of A to B was not
affected" is asserted.

Parsers often misplace "but not", so its scope is read from the order of the words.
"""

import itertools
from collections.abc import Iterable

import numpy as np

from pipeline.arrays import Bools
from pipeline.corpus.records import Dependency
from pipeline.parsing import cues
from pipeline.parsing.parses import Parse, Parses

ASSERTED = "asserted"
NEGATED = "negated"
SPECULATED = "speculated"

# The edges by which a word governs a statement, as "detected" does in "detected the binding".
COMPLEMENTS = {
    *("nsubj", "nsubjpass", "csubj", "csubjpass", "dobj", "ccomp", "xcomp", "dep"),
    *("prep_of", "prep_for"),
}
LONGEST_HEDGED_PATH = 3  # on a longer one, a hedge is mostly about something else
BRACKET_DEPTHS = {"(": 1, ")": -1}
CLAUSE_LINKS = ("advcl", "parataxis")
CLAUSE_TAGS = ("VBZ", "VBP", "VBD", "MD", "W")  # finite verbs, and words such as "which"


def assertions(parses: Parses, rows: Iterable[int] | None = None) -> list[str]:
    """Return "asserted", "negated" or "speculated" for each pair, or for those in `rows`."""
    columns = parses.columns
    chosen = np.arange(len(parses)) if rows is None else np.fromiter(rows, np.int64)
    sentences = columns.pair_sentence[chosen]
    first_mentions = columns.mention_starts[sentences]
    firsts = (columns.pair_first[chosen] - first_mentions).tolist()
    seconds = (columns.pair_second[chosen] - first_mentions).tolist()

    found = [ASSERTED] * len(chosen)
    with_cue = np.flatnonzero(sentences_with_cues(parses)[sentences]).tolist()
    for number, indices in itertools.groupby(with_cue, sentences.__getitem__):
        scopes = Scopes(parses.sentence(int(number)))
        for index in indices:
            found[index] = scopes.assertion(firsts[index], seconds[index])
    return found


def sentences_with_cues(parses: Parses) -> Bools:
    """Mark the sentences that hold any cue. Most hold none, and need no closer look."""
    columns = parses.columns
    is_cue_word = np.array([string.lower() in cues.CUE_WORDS for string in parses.strings])
    is_cue_stem = np.array([string in cues.CUE_STEMS for string in parses.strings])
    cues_before = np.append(0, np.cumsum(is_cue_word[columns.word] | is_cue_stem[columns.stem]))
    return np.diff(cues_before[columns.token_starts]) > 0


class Scopes:
    """The cues of one sentence, and the words that each bears on."""

    def __init__(self, parse: Parse) -> None:
        self.parse = parse
        self.mention_tokens = set(itertools.chain.from_iterable(parse.mentions))
        self.words = [word.lower() for word in parse.words]
        self.stems = list(parse.stems)
        for token, word in enumerate(parse.words):
            if token in self.mention_tokens or word == "NO":  # neither is a cue; NO is nitric oxide
                self.words[token] = self.stems[token] = ""

        self.edges_at: list[list[Dependency]] = [[] for _ in parse.words]
        for edge in without_noun_conjunctions(parse):
            self.edges_at[edge.governor].append(edge)
            self.edges_at[edge.dependent].append(edge)
        self.searches: dict[int, dict[int, Dependency | None]] = {}

        contrasts = [token for token in range(len(self.words)) if self.ends_contrast(token)]
        self.excluded_phrases = [self.phrase_after(token) for token in contrasts]
        self.denied: set[int] = set()
        self.hedged: set[int] = set()
        for governor, dependent, label in parse.edges:
            if self.is_denial(dependent) and dependent not in contrasts:
                self.denied.add(governor)
            if label in ("conj_nor", "prep_without"):
                self.denied.add(dependent)
            if self.words[dependent] in cues.HEDGING_MODIFIERS:
                self.hedged.add(governor)
        self.hedged -= self.mention_tokens  # "a putative kinase" doubts no interaction

    def assertion(self, first: int, second: int) -> str:
        """Judge the pair of these two mentions."""
        ends = (self.parse.mentions[first][-1], self.parse.mentions[second][-1])
        if any((ends[0] in phrase) != (ends[1] in phrase) for phrase in self.excluded_phrases):
            return NEGATED
        path = self.path(first, second)
        if any(self.is_stranded_denial(edge.governor) for edge in path):
            return NEGATED
        if any(edge.label in CLAUSE_LINKS for edge in path):
            return ASSERTED  # each clause speaks of one candidate, so no cue bears on the pair
        predicates = predicates_of(path)
        governors = self.governors(path)
        reporting = {token for token in governors if self.stems[token] in cues.REPORTING_WORDS}
        modifiable = predicates | reporting
        stems = {self.stems[token] for token in predicates | governors}
        if (
            modifiable & self.denied
            or stems & cues.DENYING_GOVERNORS
            or any(self.stems[token] in cues.DENYING_PREDICATES for token in predicates)
        ):
            return NEGATED
        is_hedged = (
            self.is_yes_or_no_question()
            or modifiable & self.hedged
            or stems & cues.HEDGING_GOVERNORS
        )
        return SPECULATED if is_hedged and len(path) <= LONGEST_HEDGED_PATH else ASSERTED

    def is_yes_or_no_question(self) -> bool:
        """Tell "Does A bind B?" from "But how does A bind B?", which takes the binding as known."""
        opening = self.parse.tags[:2]
        return self.words[-1] == "?" and not any(tag.startswith("W") for tag in opening)

    def word_at(self, token: int) -> str:
        return self.words[token] if 0 <= token < len(self.words) else ""

    def is_denial(self, token: int) -> bool:
        """Tell whether a word denies, unlike the "not" of "not only" and "whether or not"."""
        bigram = (self.word_at(token - 1), self.words[token])
        if bigram == ("or", "not") or self.word_at(token + 1) in cues.AFTER_EMPHATIC_NOT:
            return False
        return self.words[token] in cues.DENYING_MODIFIERS or bigram == ("no", "longer")

    def is_stranded_denial(self, token: int) -> bool:
        """Spot the "does not" of "A binds B, but C does not". Either word may head its clause."""
        denial = token if self.words[token] in ("not", "cannot") else token + 1
        return (
            self.word_at(denial) in ("not", "cannot")
            and self.word_at(denial - 1) not in ("or", ",")
            and self.word_at(denial + 1) in (".", ",", ";", "(", ")")
        )

    def ends_contrast(self, token: int) -> bool:
        is_listed = (self.word_at(token - 1), self.words[token]) in cues.CONTRASTS
        return is_listed and self.word_at(token + 1) not in cues.AFTER_EMPHATIC_NOT

    def phrase_after(self, contrast: int) -> range:
        """Return the noun phrase, or the list of them, that follows a cue such as "but not"."""
        tags = self.parse.tags
        end = contrast + 1
        depth = 0
        while end < len(tags):
            word, previous = self.words[end], self.words[end - 1]
            depth += BRACKET_DEPTHS.get(word, 0)
            starts_item = end == contrast + 1 or previous in ("or", "nor", "and")
            is_preposition = tags[end] in ("IN", "TO") and word != "of"
            if depth < 0 or word in (";", ":", "but") or tags[end].startswith(CLAUSE_TAGS):
                break
            if is_preposition and not starts_item:
                break
            if previous == "," and end not in self.mention_tokens and word not in ("or", "nor"):
                break
            end += 1
        return range(contrast + 1, end)

    def path(self, first: int, second: int) -> list[Dependency]:
        """Return the edges of a shortest path between two mentions, or none if there is no path."""
        if first not in self.searches:
            self.searches[first] = self.search_from(self.parse.mentions[first])
        reached_by = self.searches[first]
        path = []
        token = self.parse.mentions[second][-1]
        while edge := reached_by.get(token):
            path.append(edge)
            token = other_end(edge, token)
        return path

    def search_from(self, tokens: list[int]) -> dict[int, Dependency | None]:
        """Search the graph breadth first, and return the edge by which each token is reached."""
        reached_by: dict[int, Dependency | None] = dict.fromkeys(tokens)
        queue = list(tokens)
        for token in queue:
            for edge in self.edges_at[token]:
                neighbour = other_end(edge, token)
                if neighbour not in reached_by:
                    reached_by[neighbour] = edge
                    queue.append(neighbour)
        return reached_by

    def governors(self, path: list[Dependency]) -> set[int]:
        """Climb from the top of a path, and go on for as long as the words only report."""
        dependents = {edge.dependent for edge in path}
        pending = [edge.governor for edge in path if edge.governor not in dependents]
        found: set[int] = set()
        while pending:
            token = pending.pop()
            for governor, dependent, label in self.edges_at[token]:
                if dependent == token and label in COMPLEMENTS and governor not in found:
                    found.add(governor)
                    if self.stems[governor] in cues.REPORTING_WORDS:
                        pending.append(governor)
        return found


def predicates_of(path: list[Dependency]) -> set[int]:
    """Return the words of a path that say something about the pair.

    In "A does not bind B but binds C", the path from A to C passes the first verb only because
    that holds the subject. After "or" and "nor", its denial would still apply.
    """
    tokens = {edge.governor for edge in path} | {edge.dependent for edge in path}
    passed = {edge.governor for edge in path if edge.label in ("conj_and", "conj_but", "conj")}
    return tokens - passed


def without_noun_conjunctions(parse: Parse) -> list[Dependency]:
    """Drop the edge between conjoined nouns that both hang from the word that relates them.

    The path in "no interaction between A and B" must pass "interaction".
    """
    attached = {edge.dependent for edge in parse.edges if not edge.label.startswith("conj")}
    nouns = {token for token in attached if parse.tags[token].startswith("NN")}
    return [
        edge
        for edge in parse.edges
        if not (edge.label.startswith("conj") and edge.dependent in nouns)
    ]


def other_end(edge: Dependency, token: int) -> int:
    return edge.dependent if edge.governor == token else edge.governor
