"""Whether a sentence asserts, negates or only speculates about a pair's interaction."""

from collections.abc import Iterable

from pipeline.parsing.parses import Parses


def assertions(parses: Parses, rows: Iterable[int] | None = None) -> list[str]:
    """Return "asserted", "negated" or "speculated" for each pair, or for those in `rows`."""
    columns = parses.columns
    found = []
    for row in range(len(parses)) if rows is None else rows:
        parse = parses.sentence(columns.pair_sentence[row])
        offset = columns.mention_starts[columns.pair_sentence[row]]
        tokens = {
            *parse.mentions[columns.pair_first[row] - offset],
            *parse.mentions[columns.pair_second[row] - offset],
        }
        governors = {edge.governor for edge in parse.edges if edge.dependent in tokens}
        cues = {parse.words[e.dependent].lower() for e in parse.edges if e.governor in governors}
        if cues & {"not", "no"}:
            found.append("negated")
        else:
            found.append("speculated" if cues & {"whether", "may", "might"} else "asserted")
    return found
