"""The limits on input. docs/corpora.md lists them for users."""

# A file past one of these is refused.
FILE_BYTES = 8 * 2**30  # after decompression
COMPRESSION_RATIO = 200  # real corpora reach about 15
RECORD_BYTES = 8 * 2**20  # one document, or one sentence of PPI XML with its analyses
WHOLE_FILE_BYTES = 512 * 2**20  # a JSON file or a table, which is read whole
XML_DEPTH = 256  # enforced by libxml2

# A mention or a sentence past one of these is skipped and counted.
MENTION_CHARACTERS = 1_000  # from its first to its last
SENTENCE_CHARACTERS = 100_000
SENTENCE_TOKENS = 10_000
SENTENCE_MENTIONS = 1_000
DOCUMENT_PAIRS = 500_000

# In new text these take their place, to keep out lists and flattened tables.
NEW_TEXT_CHARACTERS = 5_000
NEW_TEXT_TOKENS = 700  # below APG_TOKENS, so that every kernel takes what is left
NEW_TEXT_MENTIONS = 60
NEW_TEXT_DOCUMENT_PAIRS = 100_000

# Kernels refuse a pair past one of these.
APG_TOKENS = 1_000  # its features grow with the square of a sentence
PAIR_WALKS = 50_000
