"""The words that deny or hedge an interaction. `assertion.py` decides which pairs they govern.

Function words and adverbs are listed in lower case. Verbs and nouns are listed by their stems, so
that one entry covers all forms.
"""

from pipeline.parsing.stems import stem


def words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


def stems(listed: str) -> frozenset[str]:
    return frozenset(map(stem, listed.split()))


# Words that deny or hedge the word that they modify: "does not bind", "may bind".
DENYING_MODIFIERS = words(
    "not n't cannot never no neither nor none little barely hardly scarcely negligible "
    "doesn't don't didn't can't couldn't isn't aren't wasn't weren't"
)
HEDGING_MODIFIERS = words(
    "may might whether if possibly perhaps presumably probably potentially conceivably "
    "possible potential putative hypothetical"
)
AFTER_EMPHATIC_NOT = words("only all just merely simply solely surprisingly unexpectedly unlike")

# Words that deny or hedge what they govern: "failed to bind", "we tested the binding".
DENYING_GOVERNORS = stems(
    "fail failure unable inability incapable lack absence absent undetectable undetected "
    "negligible unlikely"
)
HEDGING_GOVERNORS = stems(
    "hypothesis hypothesize hypothesise speculate postulate possibility wonder ask "
    "examine investigate test assess evaluate explore unclear unknown"
)

# Words that deny only what they link. "A is independent of B" denies a link between A and B, while
# "binding of A to B is independent of C" does not.
DENYING_PREDICATES = stems(
    "independent unaffected unchanged unaltered ineffective defective lose lost"
)

# Words that pass on a denial or a hedge to what they govern: "the binding was not detected".
REPORTING_WORDS = stems(
    "detect observe see seen saw find found show shown showed demonstrate reveal report "
    "exhibit display evidence evident apparent indicate support confirm identify notice note "
    "obtain occur exist produce able ability capable capacity appear seem "
    "is are was were be been has have had"
)

# Pairs of words that set a phrase apart from what is said: "binds Ras but not Rho".
CONTRASTS = frozenset(
    {
        ("but", "not"),
        ("but", "neither"),
        ("and", "not"),
        ("though", "not"),
        ("although", "not"),
        (",", "not"),
        ("(", "not"),
        (",", "except"),
        ("rather", "than"),
        ("instead", "of"),
    }
)

CUE_WORDS = DENYING_MODIFIERS | HEDGING_MODIFIERS | {"rather", "instead", "except", "without", "?"}
CUE_STEMS = DENYING_GOVERNORS | DENYING_PREDICATES | HEDGING_GOVERNORS
