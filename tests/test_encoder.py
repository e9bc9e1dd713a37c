"""On a small encoder with random weights, which the tests make."""

import shutil
import string

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from literal import anchored_graph
from support import corpus_xml, write
from test_predict import NEW

import pipeline
from pipeline import InputError

torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
SPEC = "encoder:model=tiny"


def save_model(seed):
    torch.manual_seed(seed)
    letters = string.ascii_lowercase + string.digits
    pieces = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        "protein",
        *letters,
        *(f"##{c}" for c in letters),
        *string.punctuation,
    ]
    write("tiny/vocab.txt", "\n".join(pieces))
    sizes = {
        "hidden_size": 16,
        "num_hidden_layers": 4,
        "num_attention_heads": 2,
        "intermediate_size": 16,
    }
    config = transformers.BertConfig(
        vocab_size=len(pieces), max_position_embeddings=160, initializer_range=0.3, **sizes
    )
    transformers.BertModel(config).save_pretrained("tiny")


@pytest.fixture(autouse=True)
def tiny(cache):
    save_model(0)


def literal_blocks(dataset):
    """One sentence at a time, through the whole model, and aligned by the tokenizer itself."""
    tokenizer, model = (
        kind.from_pretrained("tiny")
        for kind in (transformers.AutoTokenizer, transformers.AutoModel)
    )
    for number in range(len(dataset.sentences)):
        parse = dataset.inputs.sentence(number)
        words = [
            "protein" if any(t in m for m in parse.mentions) else w
            for t, w in enumerate(parse.words)
        ]
        encoded = tokenizer(words, is_split_into_words=True, return_tensors="pt")
        states = model(**encoded, output_hidden_states=True).hidden_states[3][0].detach().numpy()
        vectors = np.array(
            [states[slice(*encoded.word_to_tokens(t))].mean(0) for t in range(len(words))]
        )
        for pair in parse.pairs:
            first, second = (parse.mentions[m] for m in pair)
            path = vectors[sorted(set(nx.utils.flatten(anchored_graph((parse, *pair))[1])))]
            between = vectors[
                [t for t in range(len(words)) if max(first) < t < min(second)] or first + second
            ]
            a, b = vectors[first].mean(0), vectors[second].mean(0)
            yield [a, b, a * b, path.mean(0), path.max(0), between.mean(0)]


def test_equals_the_literal_version_with_constants_from_the_sample(sample):
    pipeline.parse(write("new.xml", NEW))
    reference, blocks = (np.array(list(literal_blocks(d))) for d in (sample, pipeline.load("new")))
    blocks = (blocks - reference.mean(0)) / reference.std(0)
    blocks /= np.linalg.norm(blocks, axis=2, keepdims=True)
    expected = np.exp(2 * (np.einsum("ibu,jbu->ij", blocks, blocks) / 6 - 1))
    np.testing.assert_allclose(
        pipeline.gram("new", SPEC, device="cpu")[0].load(), expected, atol=1e-4
    )


def test_vectors_are_cached_and_the_revision_is_in_the_key(sample, monkeypatch):
    [first] = pipeline.gram("sample", SPEC)
    with monkeypatch.context() as patch:
        patch.setattr("pipeline.kernels.engines.transformer.word_vectors", None)
        np.testing.assert_allclose(
            pipeline.gram("sample", SPEC + ",gamma=4")[0].load(), first.load() ** 2, atol=1e-5
        )
    assert {stored.state for stored in pipeline.verify_cache()} == {"ok"}
    save_model(1)
    assert not np.allclose(pipeline.gram("sample", SPEC)[0].load(), first.load(), atol=1e-2)


def test_a_sentence_longer_than_the_model_is_read_to_its_end():
    filler = "and many other things " * 40
    pipeline.parse(
        write(
            "c.xml",
            corpus_xml(*(f"{filler} [A] {verb} [B]." for verb in ("binds", "lacks", "binds"))),
        )
    )
    matrix = pipeline.gram("c", SPEC)[0].load()
    assert matrix[0, 1] < 0.99 < matrix[0, 2]


def test_a_saved_model(sample, cache):
    pipeline.parse(write("new.xml", NEW))
    kernels = ["sl", SPEC, SPEC + ",mask=false"]
    [expected] = pipeline.evaluate("sample", kernels, "bmkl:p=2", test="new")
    pipeline.train("sample", kernels, "bmkl:p=2", out="model")
    shutil.rmtree(cache)
    pipeline.predict("model", "new.xml", out="o.tsv")
    np.testing.assert_allclose(pd.read_csv("o.tsv", sep="\t").score, expected.scores, atol=1e-4)
    save_model(1)
    with pytest.raises(InputError, match="gone or changed"):
        pipeline.predict(shutil.copy("model", "copy"), "new.xml", out="o.tsv")


def test_bad_models(sample):
    write("empty/notes.txt", "")
    for spec, message in (
        (SPEC + ",layer=9", "it has 4 layers"),
        ("encoder:model=empty", "cannot be loaded"),
    ):
        with pytest.raises(InputError, match=message):
            pipeline.gram("sample", spec)
