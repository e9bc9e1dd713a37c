"""Train the gene tagger and replace the packaged one, or score the packaged one on BioRED.

    python scripts/train_tagger.py train DATA
    python scripts/train_tagger.py score DATA --split Test

DATA is a folder with the archives that docs/tagging.md lists.
"""

import argparse
from pathlib import Path

import msgspec
from tagger_training.corpora import biored, chemprot, training_corpora
from tagger_training.examples import example_of
from tagger_training.fit import Settings, fit
from tagger_training.scores import report, words_a_second
from tagger_training.usage import usage_in

from pipeline.runtime.cores import one_blas_thread
from pipeline.tagging.gene_info import read_gene_info
from pipeline.tagging.names import GeneNames
from pipeline.tagging.tagger import NAMES, NETWORK, USAGE, load_tagger

# How often an epoch reads each text of a corpus. Those that mark genes as BioRED does count most.
SHARES = {
    "BioRED": 2,
    "NLM-Gene": 1.5,
    "GNormPlus": 1,
    "ChemProt": 0.5,
    "BC2GM": 0.5,
    "EPI": 0.5,
    "PC": 0.5,
    "GE": 0.3,
}
WITH_GENE_IDS = ("BioRED", "NLM-Gene", "GNormPlus")


def train(data: Path) -> None:
    genes = read_gene_info(data / "genes/Homo_sapiens.gene_info.gz")
    # Thousands of predicted RNAs and pseudogenes have no name but LOC and their id.
    names = GeneNames.of(gene for gene in genes if gene.is_coding or gene.symbol[:3] != "LOC")
    corpora = training_corpora(data)
    usage = usage_in([abstract for name in WITH_GENE_IDS for abstract in corpora[name]], names)
    examples = [
        example_of(abstract, corpus, names)
        for corpus, abstracts in enumerate(corpora.values())
        for abstract in abstracts
        if abstract.text.strip()
    ]
    with one_blas_thread():
        network = fit(examples, [SHARES[name] for name in corpora], Settings())
    names.save(NAMES)
    network.save(NETWORK)
    USAGE.write_bytes(msgspec.json.encode(usage, order="deterministic"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("action", choices=["train", "score"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=["Dev", "Test"], default="Dev")
    arguments = parser.parse_args()
    if arguments.action == "train":
        train(arguments.data)
    tagger = load_tagger()
    print(report(tagger, biored(arguments.data, arguments.split)))
    rate = words_a_second(tagger, list(chemprot(arguments.data / "relations/chemprot.tar.xz")))
    print(f"{rate:,.0f} words a second on ChemProt's abstracts, on one core.")


if __name__ == "__main__":
    main()
