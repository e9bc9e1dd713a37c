"""Small model-written files, each after a trait of a real public file."""

import shutil
from pathlib import Path

import pytest
from support import read

from pipeline import InputError
from pipeline.corpus.options import Options, reading_options

CASES = Path(__file__).with_name("cases")
BAD_MENTION = {"mention misses its text": 1}
EXPECTED = {
    "bioc-adjacent-sentences-shift.xml": {"sentences": 13, "pairs": 3},
    "bioc-annotation-without-id.xml": {"pairs": 1},
    "bioc-annotation-without-location.xml": {"pairs": 1, "skipped": BAD_MENTION},
    "bioc-byte-offsets.xml": {"pairs": 3},
    "bioc-composite-pairs-with-itself.xml": {"pairs": 1},
    "bioc-node-without-role.xml": {"pairs": 1},
    "biocjson-ending.biocjson": {"pairs": 1},
    "biocjson-without-infons.json": {"pairs": 1},
    "ddi-discontinuous-no-space.xml": {"pairs": 3, "positives": 2},
    "ddi2011-question-mark-label.xml": {"pairs": 1},
    "json-one-document-a-line.json": {"pairs": 2},
    "negation.pubtator": {"pairs": 7},
    "one-bad-mention-refuses-file.pubtator": {"documents": 2, "pairs": 1, "skipped": BAD_MENTION},
    "pubtator-ascii-in-mention.pubtator": {"pairs": 1},
    "pubtator-mention-text-differs.pubtator": {"pairs": 1},
    "pubtator-named-sections.pubtator": {"pairs": 1},
    "pubtator-passages-share-id.pubtator": {"pairs": 2},
    "pubtator-without-ending": {"pairs": 1},
    "split-inside-sentence.pubtator": {"sentences": 12, "pairs": 6},
    "split-missed-after-letter.pubtator": {"sentences": 9, "pairs": 6},
}


@pytest.mark.parametrize("name", EXPECTED)
def test_counts_alone_and_in_a_folder(name, tmp_path):
    expected = {"skipped": {}, "moved": 0, **EXPECTED[name]}
    shutil.copy(CASES / name, tmp_path)
    for source in (CASES / name, tmp_path):
        _, tally = read(source)
        assert {key: getattr(tally, key) for key in expected} == expected


@pytest.mark.filterwarnings("error")
def test_adjacent_sentences_keep_their_offsets_without_a_warning():
    [sentence], tally = read(CASES / "bioc-adjacent-sentences-shift.xml")
    assert [sentence.offset + m.spans[0][0] for m in sentence.mentions] == [200, 210, 218]
    tally.finish(Options())


def test_byte_offsets_become_characters():
    [sentence], _ = read(CASES / "bioc-byte-offsets.xml")
    assert [sentence.offset + m.spans[0][0] for m in sentence.mentions[:2]] == [53, 63]


def test_a_question_mark_is_no_label():
    [sentence], _ = read(CASES / "ddi2011-question-mark-label.xml")
    assert sentence.pairs[0].label is None


def test_passages_that_share_an_id_are_one_group_with_distinct_ids():
    sentences, _ = read(CASES / "pubtator-passages-share-id.pubtator")
    assert [(s.group, s.pairs[0].id, s.mentions[0].id) for s in sentences] == [
        ("1", "1.s0.p0", "1.m0"),
        ("1", "1.part2.s0.p0", "1.part2.m0"),
    ]


@pytest.mark.parametrize("choice", [{"entity_types": "Gene"}, {"pair_types": "Gene:Gene"}])
def test_a_type_that_matches_nothing_is_an_error_that_lists_the_types(choice):
    _, tally = read(CASES / "predict-entity-type-matches-nothing.pubtator", new_text=True, **choice)
    with pytest.raises(InputError, match="GeneOrGeneProduct"):
        tally.finish(reading_options(**choice))
