"""Train tiny real Stanza models with Stanza's own trainers, and lay them out as its resources."""

import hashlib
import json
from contextlib import nullcontext
from unittest import mock

import torch
from stanza.models import constituency_parser, lemmatizer, parser, tagger
from stanza.models.common.pretrain import Pretrain, PretrainedWordVocab

CONLLU = """\
1	Prot1	Prot1	NOUN	NN	_	2	nsubj	_	_
2	binds	bind	VERB	VBZ	_	0	root	_	_
3	to	to	ADP	IN	_	4	case	_	_
4	Prot1	Prot1	NOUN	NN	_	2	obl	_	_

"""
TREE = "(ROOT (S (NP (NN Prot1)) (VP (VBZ binds) (PP (IN to) (NP (NN Prot1))))))\n"


def build_resources(root):
    """Write a package named genia that has learned one sentence, and a constituency parser."""
    english = root / "en"
    pretrain = english / "pretrain" / "tiny.pt"
    pretrain.parent.mkdir(parents=True)
    vocabulary = PretrainedWordVocab(["binds", "to"], lower=True)
    Pretrain(vocab=vocabulary, emb=torch.eye(len(vocabulary))).save(str(pretrain))
    conllu, trees = root / "train.conllu", root / "train.mrg"
    conllu.write_text(CONLLU * 2)
    trees.write_text(TREE * 2)

    def options(processor, name, data, rest):
        return [
            *("--shorthand", "en_tiny", "--train_file", str(data), "--eval_file", str(data)),
            *("--cpu", "--save_dir", str(english / processor), "--save_name", f"{name}.pt"),
            *rest.split(),
        ]

    vectors = f"--wordvec_pretrain_file {pretrain} --lang en"
    small = (
        f"{vectors} --no_char --hidden_dim 16 --num_layers 1 --deep_biaff_hidden_dim 8 --lr 0.05 "
        "--max_steps 20 --eval_interval 20 --dropout 0 --word_dropout 0 --word_cutoff 1"
    )
    tagger.main(options("pos", "genia_nocharlm", conllu, small))
    one_stage = "--optim adam --no_second_optim --no_checkpoint"
    parser.main(options("depparse", "genia_nocharlm", conllu, f"{small} {one_stage}"))
    lemmatizer.main(options("lemma", "genia_nocharlm", conllu, "--dict_only"))
    training = "stanza.models.constituency.parser_training"
    with (  # scoring on the development set needs Java
        mock.patch(f"{training}.EvaluateParser", lambda **_: nullcontext()),
        mock.patch(f"{training}.run_dev_set", return_value=(1.0, None, [])),
    ):
        brief = (
            "--no_retag --epochs 1 --epoch_size 2 --hidden_size 16 --no_multistage --no_checkpoint"
        )
        constituency_parser.main(options("constituency", "tiny", trees, f"{vectors} {brief}"))
    (english / "tokenize").mkdir()
    (english / "tokenize" / "genia.pt").touch()  # never read for text that is already tokenised

    resources = {"lang_name": "English"}
    for path in english.glob("*/*.pt"):
        needs_vectors = path.parent.name in ("pos", "depparse", "constituency")
        resources.setdefault(path.parent.name, {})[path.stem] = {
            "md5": hashlib.md5(path.read_bytes()).hexdigest(),
            "dependencies": [{"model": "pretrain", "package": "tiny"}] if needs_vectors else [],
        }
    trained = dict.fromkeys(("pos", "lemma", "depparse"), "genia_nocharlm")
    resources["packages"] = {
        "default": {"constituency": "tiny"},
        "genia": {"tokenize": "genia", **trained},
    }
    (root / "resources.json").write_text(json.dumps({"en": resources, "url": "unused"}))
