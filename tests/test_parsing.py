"""Tokens, collapsing and trees: the code around every parser's model."""

import io

import conllu
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from marked_sentences import marked_sentence
from random_parses import corpora, sentences
from support import corpus_xml, unmark, write

import pipeline
from pipeline.corpus.records import Analysis, Mention, Sentence, Token
from pipeline.errors import InputError
from pipeline.parsing.builtin import BuiltinParser
from pipeline.parsing.collapse import collapse
from pipeline.parsing.corpus_parser import CorpusParser
from pipeline.parsing.parses import MENTION_COLUMNS, Parses
from pipeline.parsing.syntax import Syntax
from pipeline.parsing.tokens import tokenize
from pipeline.parsing.views import conllu_lines, graph_view, penn_brackets, tree_view


def cut(text, *mentions):
    mentions = [Mention("", "", tuple(spans)) for spans in mentions]
    return tokenize(Sentence("s", "d", "d", text, 0, mentions, [], "here"))


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[sigmaB]-dependent, well-known.", "sigmaB|-|dependent|,|well-known|."),
        ("anti-[CD3] and [p50]/[p65]", "anti|-|CD3|and|p50|/|p65"),
        ("[[IL-2] receptor alpha] ([IL2R])-like", "IL-2|receptor alpha|(|IL2R|)|-|like"),
        ("h[Rad51]s bind Ca(2+), e.g. in E. coli", "h|Rad51|s|bind|Ca(2+)|,|e.g.|in|E.|coli"),
        ("[A]'s 3' end (50%) needs vitamin D.", "A|'s|3'|end|(|50|%|)|needs|vitamin|D|."),
    ],
)
def test_tokens(marked, expected):
    text, spans = unmark(marked)
    assert "|".join(text[a:b] for a, b in cut(text, *([span] for span in spans))[0]) == expected


@given(st.text("ab -/(.),'", min_size=1, max_size=30).filter(str.strip), st.data())
def test_tokens_cover_the_text_and_never_straddle_a_mention(text, data):
    span = st.sets(st.integers(0, len(text)), min_size=2, max_size=2).map(sorted)
    mentions = data.draw(st.lists(st.lists(span, min_size=1, max_size=2), max_size=4))
    spans, members = cut(text, *mentions)
    assert "".join(text[a:b] for a, b in spans).replace(" ", "") == text.replace(" ", "")
    for mention, tokens in zip(mentions, members, strict=True):
        inside = {offset for a, b in mention for offset in range(a, b)}
        for token, (a, b) in enumerate(spans):
            assert {offset in inside for offset in range(a, b)} == {token in tokens}


def edges(words, tree, mentions=()):
    """`tree` gives each word's head, from 1, and relation."""
    words, tags = zip(*(f"{word}/NN".split("/")[:2] for word in words.split()), strict=True)
    heads, relations = zip(*(item.split(":", 1) for item in tree.split()), strict=True)
    syntax = Syntax(words, tags, [], [int(head) - 1 for head in heads], relations, [])
    return {f"{label}({words[g]},{words[d]})" for g, d, label in collapse(syntax, set(mentions))}


@pytest.mark.parametrize(
    "tree",
    [
        "2:nsubj 0:root 2:prep 3:pobj 4:punct 4:conj 4:cc 4:conj 2:prep 9:pcomp 12:nn 10:dobj 2:punct",
        "2:nsubj 0:root 2:prep 3:pobj 4:punct 4:conj 6:cc 6:conj 2:prep 9:pcomp 12:compound 10:dobj 2:punct",
        "2:nsubj 0:root 4:case 2:obl 6:punct 4:conj 8:cc 4:conj 10:mark 2:advcl 12:compound 10:obj 2:punct",
    ],
    ids=["Stanford", "ClearNLP", "Universal"],
)
def test_three_schemes_collapse_to_one_graph(tree):
    assert edges("A binds to B , C or D by/IN using/VBG zinc ions .", tree) == {
        *("nsubj(binds,A)", "prep_to(binds,B)", "prep_to(binds,C)", "prep_to(binds,D)"),
        *(
            "conj_or(B,C)",
            "conj_or(B,D)",
            "prep_by(binds,using)",
            "dobj(using,ions)",
            "nn(ions,zinc)",
        ),
    }


@pytest.mark.parametrize(
    "tree",
    [
        "0:root 3:mwe 1:prep 3:pobj 3:cc 3:conj 6:pobj",
        "0:root 4:case 2:fixed 1:nmod 7:cc 7:case 4:conj",
    ],
    ids=["Stanford", "Universal"],
)
def test_idioms_and_conjoined_prepositions(tree):
    expected = {"prep_such_as(kinases,A)", "conj_and(A,B)", "prep_in(kinases,B)"}
    assert edges("kinases such as A and in B", tree) == expected


def test_no_mention_is_cut_off():
    assert edges("A ( B", "0:root 1:punct 2:dep", [0, 2]) == {"punct(A,()", "dep((,B)"}
    assert edges("A B C", "0:root 1:prep 2:pobj", [0, 1, 2]) == {"prep(A,B)", "pobj(B,C)"}


ANALYSES = """<tokenization tokenizer="t">
<token id="1" charOffset="0-3" text="Bcr" POS="NN"/><token id="2" charOffset="3-4" text="-" POS="-"/>
<token id="3" charOffset="4-7" text="Abl" POS="NN"/><token id="4" charOffset="8-9" text="(" POS="("/>
</tokenization>
<parse parser="one" tokenizer="t" pennstring="(S1 (NP (NN Bcr-Abl) (-LRB- -LRB-)))">
<dependency t1="3" t2="1" type="nn"/></parse>
<parse parser="two" tokenizer="t"><dependency t1="1" t2="3" type="dep"/></parse>"""


def test_the_corpus_parser_takes_the_files_analyses():
    path = write("c.xml", corpus_xml("[Bcr]-[Abl] (", inside=ANALYSES))
    pipeline.parse(path, parser="corpus")
    parse = pipeline.load("c").inputs.sentence(0)
    assert (parse.words, parse.mentions) == (["Bcr", "-", "Abl", "("], [[0], [2]])
    assert list(graph_view(parse).edges(data="label")) == [(2, 0, "nn")]
    assert penn_brackets(parse) == "(S1 (NP (NN Bcr-Abl) (-LRB- -LRB-)))"
    assert "(NN BOTH)" in pipeline.kernels.read_kernel("st").explain(pipeline.load("c").inputs, 0)
    pipeline.parse(path, parser="corpus:two")
    assert pipeline.load("c@corpus-two").inputs.sentence(0).edges == [(0, 2, "dep")]
    with pytest.raises(pipeline.InputError, match="Choose from: corpus:one, corpus:two"):
        pipeline.parse(path, parser="corpus:three")
    with pytest.raises(pipeline.InputError, match="needs lemmas"):
        pipeline.gram("c@corpus", "sl:base=lemma")


A_AND_B = [Token("A", (0, 1), "NN", ""), Token("B", (2, 3), "NN", "")]


@pytest.mark.parametrize(
    ("analysis", "fault"),
    [
        (None, "has no tokens"),
        (Analysis(A_AND_B[:1], [], ""), "has no token for the entity 'm1'"),
        (Analysis(A_AND_B, [], "(S (NN A) (NN B)"), "has a bad tree"),
        (Analysis(A_AND_B, [], "(S (NN C))"), "the leaf 'C' is not in the text"),
        (Analysis(A_AND_B * 5001, [], ""), "limit of 10,000 tokens"),
    ],
)
def test_an_unusable_analysis_can_be_found_before_parsing(analysis, fault):
    parser, sentence = CorpusParser(), marked_sentence("[A] [B]", analysis)
    assert parser.fault(marked_sentence("[A] [B]", Analysis(A_AND_B, [], ""))) is None
    assert fault in parser.fault(sentence)
    with pytest.raises(InputError, match=f"here: sentence 's' .*{fault}"):
        parser.parse([sentence])


def test_the_limit_on_tokens():
    parser = BuiltinParser()
    assert parser.fault(marked_sentence("[A] [B]" + " a" * 9998)) is None
    too_long = marked_sentence("[A] [B]" + " a" * 9999)
    assert parser.fault(too_long) == "is past the limit of 10,000 tokens"
    with pytest.raises(InputError, match="Split the sentence"):
        parser.parse([too_long])


def test_a_very_long_sentence_has_one_tree_and_one_root():
    sentence = marked_sentence("[A] binds " + "more cells, " * 300 + "and [B].")
    parse = BuiltinParser().parse([sentence]).sentence(0)
    assert tree_view(parse).leaves() == parse.words
    assert nx.is_arborescence(nx.DiGraph([(head, token) for token, head in enumerate(parse.heads)]))
    assert parse.heads.count(-1) == 1


def test_a_parse_says_what_its_mentions_are():
    sentence = marked_sentence("[Aspirin] inhibits [COX 1].")
    sentence.mentions[1] = sentence.mentions[1]._replace(type="Gene", concept="5742")
    parse = BuiltinParser().parse([sentence]).sentence(0)
    assert parse.mention_names == ["Aspirin", "COX 1"]
    assert (parse.mention_types, parse.mention_concepts) == (["", "Gene"], ["", "5742"])


@given(corpora)
def test_parses_survive_packing_joining_and_saving(parses):
    file = io.BytesIO()
    Parses.join([Parses.pack(parses[:1]), Parses.pack([]), Parses.pack(parses[1:])]).save(file)
    loaded = Parses.load(io.BytesIO(file.getvalue()))
    assert [loaded.sentence(number) for number in range(len(parses))] == parses
    last = loaded.select(np.array([len(loaded) - 1]))
    assert last.sentence(0) == parses[-1]._replace(pairs=parses[-1].pairs[-1:])


def test_a_file_without_the_mention_columns_loads_with_empty_strings():
    parses = BuiltinParser().parse([marked_sentence("[A] binds [B].")])
    parses.save("new.npz")
    with np.load("new.npz") as arrays:
        np.savez(
            "old.npz", **{name: arrays[name] for name in arrays if name not in MENTION_COLUMNS}
        )
    assert Parses.load("old.npz").sentence(0) == parses.sentence(0)._replace(mention_names=["", ""])


@given(sentences())
def test_conllu_holds_the_graph_and_reaches_every_token_from_the_root(parse):
    lines = conllu_lines(parse, "s", " ".join("x" * len(parse.words)))
    (tokens,) = conllu.parse("\n".join(lines), field_parsers={"deps": lambda cells, i: cells[i]})
    edges = [
        (int(head), token["id"], label)
        for token in tokens
        for head, label in (item.split(":") for item in token["deps"].split("|"))
    ]
    assert sorted((g - 1, d - 1, label) for g, d, label in edges if g) == sorted(parse.edges)
    assert {label for head, _, label in edges if head == 0} == {"root"}
    graph = nx.DiGraph([edge[:2] for edge in edges])
    assert len(nx.descendants(graph, 0)) == len(parse.words)
