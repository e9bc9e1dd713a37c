"""Train tiny real Stanza models with Stanza's own trainers, and lay them out as its resources.

python tiny_stanza.py TRAIN.conllu TRAIN.mrg FOLDER
"""

import hashlib
import json
import sys
from contextlib import nullcontext
from pathlib import Path
from unittest import mock

import torch
from stanza.models import constituency_parser, lemmatizer, parser, tagger
from stanza.models.common.pretrain import Pretrain, PretrainedWordVocab

torch.set_num_threads(1)
conllu, trees, root = map(Path, sys.argv[1:])
english = root / "en"
pretrain = english / "pretrain" / "tiny.pt"
pretrain.parent.mkdir(parents=True)
vocabulary = PretrainedWordVocab(["the", "and", "of"], lower=True)
Pretrain(vocab=vocabulary, emb=torch.eye(len(vocabulary))).save(str(pretrain))


def options(processor, name, data, rest):
    return [
        *("--shorthand", "en_tiny", "--train_file", str(data), "--eval_file", str(data), "--cpu"),
        *("--save_dir", str(english / processor), "--save_name", f"{name}.pt", *rest.split()),
    ]


small = (
    f"--wordvec_pretrain_file {pretrain} --lang en --no_char --hidden_dim 32 --num_layers 1 "
    "--deep_biaff_hidden_dim 16 --max_steps 40 --eval_interval 40 --batch_size 200 --lr 0.02 "
    "--dropout 0 --word_dropout 0 --word_cutoff 1"
)
tagger.main(options("pos", "craft_nocharlm", conllu, small))
parser.main(
    options(
        "depparse",
        "craft_nocharlm",
        conllu,
        f"{small} --optim adam --no_second_optim --no_checkpoint",
    )
)
lemmatizer.main(options("lemma", "craft_nocharlm", conllu, "--dict_only"))
with (  # scoring on the development set needs Java
    mock.patch(
        "stanza.models.constituency.parser_training.EvaluateParser", lambda **_: nullcontext()
    ),
    mock.patch(
        "stanza.models.constituency.parser_training.run_dev_set", return_value=(1.0, None, [])
    ),
):
    rest = f"--wordvec_pretrain_file {pretrain} --lang en --no_retag --epochs 1 --epoch_size 100 --hidden_size 16 --no_multistage --no_checkpoint"
    constituency_parser.main(options("constituency", "tiny", trees, rest))
(english / "tokenize").mkdir()
(english / "tokenize" / "craft.pt").touch()  # never read for text that is already tokenised

resources = {"lang_name": "English"}
for path in english.glob("*/*.pt"):
    needs = path.parent.name in ("pos", "depparse", "constituency")
    resources.setdefault(path.parent.name, {})[path.stem] = {
        "md5": hashlib.md5(path.read_bytes()).hexdigest(),
        "dependencies": [{"model": "pretrain", "package": "tiny"}] * needs,
    }
resources["packages"] = {
    "default": {"constituency": "tiny"},
    "craft": {"tokenize": "craft", **dict.fromkeys(("pos", "lemma", "depparse"), "craft_nocharlm")},
}
(root / "resources.json").write_text(json.dumps({"en": resources, "url": "http://127.0.0.1:9/"}))
