"""Input past these limits is refused. docs/corpora.md lists them for users."""

FILE_BYTES = 8 * 2**30  # after decompression
COMPRESSION_RATIO = 200  # real corpora reach about 15
RECORD_BYTES = 8 * 2**20  # one sentence with its analyses, one BioC document or one PubTator line
WHOLE_FILE_BYTES = 512 * 2**20  # a .json file or a table, which is read whole
XML_DEPTH = 256  # enforced by libxml2
SENTENCE_TOKENS = 10_000
SENTENCE_MENTIONS = 1_000
APG_TOKENS = 1_000  # its features grow with the square of a sentence
PAIR_WALKS = 50_000
