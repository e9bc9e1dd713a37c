"""Concept ids, as taggers and corpora write them."""

import functools
import re

NO_CONCEPT = frozenset({"", "-", "-1", "None"})
SEPARATOR = re.compile("[,;|]")
# PubTator3 describes one variant by several fields: "tmVar:p|SUB|V|600|E;HGVS:p.V600E;RS#:1134".
VARIANT_FIELD = re.compile(r"(?:^|;)(?:tmVar|HGVS|RS#|VariantGroup):")
# tmVar's own notation, such as "c|SUB|C|643|T" or "|DEL|46|S", may also hold commas.
VARIANT_START = r"[a-z]?\|[A-Za-z]\w*\|"
HAS_VARIANT = re.compile(rf"(?:^|[,;])\s*{VARIANT_START}")
BETWEEN_VARIANTS = re.compile(rf"[,;](?=\s*(?:{VARIANT_START}|rs\d))")


@functools.lru_cache(10_000)
def concept_ids(written: str) -> tuple[str, ...]:
    """Split a mention's concept into its ids, without cutting the id of a variant."""
    if VARIANT_FIELD.search(written):
        parts = [written]
    elif HAS_VARIANT.search(written):
        parts = BETWEEN_VARIANTS.split(written)
    else:
        parts = SEPARATOR.split(written)
    distinct = dict.fromkeys(part.strip() for part in parts)
    return tuple(part for part in distinct if part not in NO_CONCEPT)
