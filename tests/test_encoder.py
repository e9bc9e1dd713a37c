"""On a small encoder with random weights, which the tests make, and on one real encoder."""

import json
import shutil
import string
from pathlib import Path

import msgspec
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from literal import anchored_graph
from support import corpus_xml, write

import pipeline
from pipeline import InputError
from pipeline.kernels import KernelRecord, read_kernel, restore_kernel
from pipeline.kernels.encoder import REFERENCE
from pipeline.kernels.engines import transformer
from pipeline.kernels.storing import NoStore
from pipeline.parsing.parses import Parses

torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
SPEC = "encoder:model=tiny,precision=float32"
NEW = corpus_xml("[RAD51] binds to [BRCA2] but not to [p53].", "[Ras] and [Raf] were measured.")
PARSES = Parses.load(REFERENCE).select(np.arange(20))


def save_model(seed, letters=string.ascii_lowercase + string.digits):
    torch.manual_seed(seed)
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
    with pipeline.jobs(1):  # threads only slow so small a model down
        save_model(0)
        yield


def bound(spec):
    return read_kernel(spec).bound(NoStore(), None)


def literal_blocks(parses):
    """One sentence at a time, through the whole model, and aligned by the tokenizer itself."""
    tokenizer, model = (
        kind.from_pretrained("tiny")
        for kind in (transformers.AutoTokenizer, transformers.AutoModel)
    )
    for parse in map(parses.sentence, range(len(parses.columns.token_starts) - 1)):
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


def test_equals_the_literal_version_with_constants_from_the_reference_sentences():
    pipeline.parse(write("new.xml", NEW))
    reference = np.array(list(literal_blocks(Parses.load(REFERENCE))))
    blocks = np.array(list(literal_blocks(pipeline.load("new").inputs)))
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
    [expected] = pipeline.evaluate("sample", kernels, "bmkl:p=2,C=1", test="new")
    pipeline.train("sample", kernels, "bmkl:p=2,C=1", out="model")
    shutil.rmtree(cache)
    pipeline.predict("model", "new.xml", out="o.tsv")
    np.testing.assert_allclose(pd.read_csv("o.tsv", sep="\t").score, expected.scores, atol=1e-4)
    save_model(1)
    with pytest.raises(InputError, match="gone or changed"):
        pipeline.predict(shutil.copy("model", "copy"), "new.xml", out="o.tsv")


def test_format_1_keys_and_records_still_hold(monkeypatch):
    monkeypatch.setattr(transformer, "best_precision", lambda device: "bfloat16")
    asked = {}

    class OldStore:
        format1 = True

        def array(self, kind, identity, compute):
            asked.update(identity, kind=kind)
            return compute()

    kernel = read_kernel("encoder:model=tiny,gamma=3").bound(OldStore(), None)
    spec, revision = f"encoder:model={Path('tiny').absolute()}", kernel.identity["model_revision"]
    assert asked == {
        "kind": "constants",
        "spec": spec,
        "kernel": {"name": "encoder", "revision": 1},
        "model_revision": revision,
        "content": "96f99f04faf202000158b555fb4257e7",
        "parser": {"name": "builtin", "weights": "02145b3d29c362a58eb7e2025d823eb4", "revision": 1},
    }
    assert kernel.identity.keys() == {"name", "revision", "psd", "model_revision", "constants"}
    assert kernel.key_parameters.keys() == {"model", "layer", "mask", "gamma", "normalize"}
    assert kernel.vectors_identity == {"spec": spec, "kernel": kernel.identity}

    entry = {"spec": str(kernel), "parameters": kernel.key_parameters, **kernel.identity}
    state = {"constants": kernel.state()["constants"]}
    assert restore_kernel(msgspec.convert(entry, KernelRecord), state).identity == kernel.identity


def test_auto_precision_is_in_the_key_and_follows_the_hardware(monkeypatch):
    exact = bound(SPEC)
    with monkeypatch.context() as patch:
        patch.setattr(transformer, "best_precision", lambda device: "bfloat16")
        fast = bound("encoder:model=tiny")
    assert fast.identity == {**exact.identity, "precision": "bfloat16"}
    assert 0 < np.abs(fast.matrix(PARSES) - exact.matrix(PARSES)).mean() < 0.01
    monkeypatch.setattr(transformer, "best_precision", lambda device: "float32")
    elsewhere = restore_kernel(fast.record(), fast.state())
    np.testing.assert_array_equal(elsewhere.matrix(PARSES), exact.matrix(PARSES))


@pytest.mark.parametrize(("has_it", "precision"), [(True, "bfloat16"), (False, "float32")])
def test_auto_asks_the_processor(has_it, precision, monkeypatch):
    monkeypatch.setattr("llvmlite.binding.get_host_cpu_features", lambda: {"avx512bf16": has_it})
    assert transformer.best_precision.__wrapped__("cpu") == precision


def edit_config(**changes):
    config = json.loads(Path("tiny/config.json").read_text()) | changes
    write("tiny/config.json", json.dumps({k: v for k, v in config.items() if v is not None}))


def prefix_the_weights():
    weights = transformers.AutoModel.from_pretrained("tiny").state_dict()
    Path("tiny/model.safetensors").unlink()
    torch.save({f"module.{key}": w for key, w in weights.items()}, "tiny/pytorch_model.bin")


POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 438\n"
DAMAGES = {
    "no vocabulary": lambda: Path("tiny/vocab.txt").unlink(),
    "weights are missing, such as .* names such as module": prefix_the_weights,
    "model.safetensors is a Git LFS pointer": lambda: write("tiny/model.safetensors", POINTER),
    "vocab.txt is a Git LFS pointer": lambda: write("tiny/vocab.txt", POINTER),
    "weights are missing, such as encoder.layer.4": lambda: edit_config(num_hidden_layers=8),
    "but its weights are for 50": lambda: edit_config(vocab_size=50),
    "needs config.json": lambda: Path("tiny/config.json").unlink(),
    "needs config.json, the weights": lambda: write("tiny/model.safetensors", b"\0" * 2000),
    "cannot be loaded": lambda: write("tiny/config.json", "{"),
}


@pytest.mark.parametrize("message", DAMAGES)
def test_a_broken_encoder_is_refused(message):
    DAMAGES[message]()
    with pytest.raises(InputError, match=message):
        bound(SPEC)


def test_a_wrong_layer_or_folder_is_refused():
    with pytest.raises(InputError, match="it has 4 layers"):
        bound(SPEC + ",layer=9")
    with pytest.raises(InputError, match="no such folder"):
        bound("encoder:model=./absent")


def test_a_lost_connection_is_explained(monkeypatch):
    class RemoteProtocolError(Exception):
        """As in the HTTP library, it is no OSError."""

    def download(*arguments, **options):
        raise RemoteProtocolError("peer closed connection")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    with pytest.raises(InputError, match=r"peer closed connection.*your connection"):
        bound("encoder:model=some/model")


@pytest.mark.parametrize("model_type", ["bert", None])
def test_a_cased_bert_keeps_its_case_unless_it_says_otherwise(model_type):
    """BioBERT is published without tokenizer_config.json, and early BERTs without a model_type."""
    save_model(0, string.ascii_letters + string.digits)
    edit_config(model_type=model_type)
    spec = SPEC + ",mask=false"
    silent = bound(spec)
    matrix = restore_kernel(silent.record(), silent.state()).matrix(PARSES)
    assert silent.identity["keeps_case"]
    write("tiny/tokenizer_config.json", '{"do_lower_case": false}')
    np.testing.assert_array_equal(bound(spec).matrix(PARSES), matrix)
    write("tiny/tokenizer_config.json", '{"do_lower_case": true}')
    assert not np.allclose(bound(spec).matrix(PARSES), matrix, atol=1e-2)


def test_pretraining_weights_in_pytorchs_own_file_load():
    """BiomedBERT is published so: under the prefix `bert.`, with its heads."""
    expected = bound(SPEC).matrix(PARSES)
    weights = transformers.BertForMaskedLM.from_pretrained("tiny").state_dict()
    Path("tiny/model.safetensors").unlink()
    torch.save(weights, "tiny/pytorch_model.bin")
    np.testing.assert_allclose(bound(SPEC).matrix(PARSES), expected, atol=1e-6)


def test_loading_leaves_the_librarys_logging_as_it_was():
    transformer.load.cache_clear()
    transformers.logging.set_verbosity_warning()
    transformers.logging.enable_progress_bar()
    bound(SPEC)
    assert transformers.logging.get_verbosity() == transformers.logging.WARNING
    assert transformers.logging.is_progress_bar_enabled()


def test_a_real_encoder_knows_a_synonym():
    verbs = ("interacts with", "associates with", "was bought from")
    pipeline.parse(write("c.xml", corpus_xml(*(f"[MDM2] {verb} [p53]." for verb in verbs))))
    matrix = pipeline.gram("c", "encoder:model=sentence-transformers/all-MiniLM-L6-v2")[0].load()
    np.testing.assert_allclose(matrix.diagonal(), 1, atol=1e-5)
    assert matrix[0, 1] > 1.5 * matrix[0, 2]
