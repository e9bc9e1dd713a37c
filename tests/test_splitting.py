"""The sentence splitter. A bar in a case marks where a sentence must start."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from splitter_training.texts import craft
from train_splitter import errors, layouts, punkt

from pipeline.corpus.splitting import sentence_starts

CASES = [
    # Abbreviations
    "AvrPto of P. syringae pv. tomato binds Pto.",
    "MDM2 (a.a. 1-50) binds p53.",
    "MDM2 a.a. 1-50 binds p53.",
    "RAD51 (Suppl. Fig. 2) binds BRCA2.",
    "As Suppl. Table 2 and FIG. 3 show, RAD51 binds BRCA2.",
    "Insulin (2 mg/kg b.w.) activates AKT1.",
    "Insulin at 2 mg/kg b.w. activates AKT1.",
    "Mice were given i.p. LPS and killed.",
    "CDK2, its cyclins, etc. bind CDKN1B.",
    "It binds CDK2, its cyclins, etc. |We then tested CDK4.",
    "Kinases, e.g. CDK2, were compared with wild type vs. MDM2 mutants.",
    "Smith et al. (2004) found it in E. coli and S. Typhimurium.",
    "Smith et al. found that Dr. J. R. Miller of St. Louis was right.",
    "The antibody (cat. no. 1234, Abcam Inc., Cambridge) saw approx. 50 cells.",
    "Strains of Bacillus sp. PS3 and L. lactis subsp. cremoris grew.",
    "The variants c.35G>A and p.Arg12His bind RAF1.",
    # Names at the end and at the start
    "CDK2 binds cyclin E. |We then saw that MDM2 holds p53.",
    "CDK2 binds cyclin E. |MDM2 holds p53.",
    "It is cleaved by cathepsin B. |Cystatin C blocks this.",
    "NOS3 and CAV1 control NO. |This lets AKT1 reach GSK3B.",
    "XIAP blocks caspase 3. |p53 then induces BAX.",
    "It releases cytochrome c. |BAX is needed.",
    "Cells grew for 24 h. |The medium was changed.",
    "AKT1 was active. |mTOR was not. |c-Myc rose. |β-catenin fell. |14-3-3 bound it.",
    "Wnt was added. |beta-catenin then rose.",
    "Does MDM2 bind p53? |It does.",
    'It is called "the guardian." |MDM2 binds it.',
    # Citation marks, and decimals that look like them
    "MDM2 is a ligase.12 |It binds p53.3,4 |BAX is induced.5-7 |The cell dies.",
    "MDM2 binds p53.12 |The complex is stable.",
    "MDM2 is a ligase.[12] |It binds p53. [3, 4] |BAX is induced.(5) |The cell dies.",
    "MDM2 is a ligase.¹² |CDK4 is not.[1],[2] |p21 binds it.",
    "At E12.5 Sox9 was seen at pH 7.4 in 0.5 M Tris, with Kv1.3 and Nav1.5 Na channels.",
    "The cells were lysed.|The lysate was cleared.",
    # Line breaks
    "Results\n|MDM2 binds p53.\n\n|discussion\r\n\r\n|It matters",
    "MDM2 binds p53 in human cells\n|We show that the two proteins meet in the nucleus.",
    "The ubiquitin ligase that we purified from the nuclei of these cells,\n"
    "MDM2, binds the amino terminus of the tumour suppressor protein\n"
    "TP53 and marks it for degradation, as was first shown in E.\n"
    "coli. |It also binds\r\nitself.",
    "Binding of the two proteins |We show that they bind.",
    "  \n\nMDM2 binds p53.  \n\n",
    "",
]


@pytest.mark.parametrize("case", CASES)
def test_sentences_start_at_the_bars(case):
    text = case.replace("|", "")
    starts = sentence_starts(text)
    sentences = [text[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]
    assert "|".join(sentences) == case


@given(
    st.lists(st.sampled_from([*".?) \n\r\u00a0[1,", "The ", "cell", "p53", "\u2029"])).map("".join)
)
def test_starts_rise_from_zero_and_no_sentence_is_blank(text):
    starts = sentence_starts(text)
    assert starts[0] == 0
    assert starts == sorted(set(starts))
    if text.strip():
        assert all(text[a:b].strip() for a, b in zip(starts, [*starts[1:], None], strict=True))


def test_splitting_imports_no_heavy_library():
    program = (
        "import sys; from pipeline.corpus.splitting import sentence_starts; sentence_starts('A. B');"
        "assert not {'nltk', 'spacy', 'numba', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_at_most_half_of_punkts_errors_on_held_out_craft(data):
    texts = layouts(craft(data / "treebanks", "dev"))["paragraph by paragraph"]
    assert 2 * sum(errors(sentence_starts, texts)) <= sum(errors(punkt(), texts))
