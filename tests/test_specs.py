from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pytest

from pipeline import InputError
from pipeline.kernels import read_kernel
from pipeline.kernels.sl import ShallowLinguistic
from pipeline.kernels.st import Subtree
from pipeline.specs import Spec, bounded, read_spec, search_specs


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("svm", "no kernel named 'svm'. Choose from: sl, st"),
        ("sl:size=2", "no parameter 'size'. It has: normalize, typed, n, window"),
        ("sl:n=0", "whole number from 1"),
        ("sl:n=1.5", "whole number"),
        ("sl:reach=far", "whole number from 0 to 1e.06 or all"),
        ("sl:binary=maybe", "true or false"),
        ("sl:n", "n=VALUE"),
        ("sl:n=1,n=2", "once"),
        ("sl:n=1|2", "only `evaluate` and `train` search"),
        ("st:decay=nan", "number from"),
        ("kbsps:q_min=3", "at most q_max"),
        ("kbsps:strict=x", "letters l, e and d"),
        ("kbsps:combine=max,typed=true", "needs features"),
        (ShallowLinguistic(n=0), "In sl: n is '0'. It must be a whole number from 1"),
        (ShallowLinguistic(n=True), "whole number"),
        (ShallowLinguistic(n=[3]), "whole number"),
        (ShallowLinguistic(base=None), "stem or lemma"),
        (len, "'len' is not a kernel"),
    ],
)
def test_bad_specs_name_the_remedy(spec, message):
    with pytest.raises(InputError, match=message):
        read_kernel(spec)


def test_spellings_of_one_kernel_are_one_kernel():
    assert str(read_kernel("kbsps:q_min=0, e=6.0,strict=")) == "kbsps"
    assert str(read_kernel("KBSPS:strict=dl,l=2")) == "kbsps:l=2,strict=ld"
    for decay in (1, np.int64(1), np.float64(1)):  # 1 and 1.0 would be two cache keys
        built = read_kernel(Subtree(decay=decay))
        assert repr(built.key_parameters) == repr(read_kernel("st:decay=1").key_parameters)


def test_a_search_lists_every_combination():
    assert search_specs("sl:n=2") == ["sl:n=2"]
    assert search_specs("kbsps: q_max = 1 | 2|1, k=1,strict=|e") == [
        "kbsps:q_max=1,k=1,strict=",
        "kbsps:q_max=1,k=1,strict=e",
        "kbsps:q_max=2,k=1,strict=",
        "kbsps:q_max=2,k=1,strict=e",
    ]
    with pytest.raises(InputError, match="only values"):
        search_specs("sl|st")
    with pytest.raises(InputError, match="1,024 combinations"):
        search_specs("x:" + ",".join(f"p{n}=0|1" for n in range(10)))


@dataclass(frozen=True, kw_only=True)
class Postponed(Spec):
    """Its annotations are strings, because of this file's first line."""

    name = "postponed"
    rate: float
    size: int | Literal["auto"] = bounded("auto", 1, 9)


def test_postponed_annotations_are_read():
    table = {"postponed": Postponed}
    assert read_spec("postponed:size=3,rate=1", table, "thing") == Postponed(size=3, rate=1.0)
    assert list(map(str, Postponed.describe())) == [
        "rate (a number)",
        "size=auto (a whole number from 1 to 9 or auto)",
    ]
    with pytest.raises(InputError, match="rate has no default"):
        read_spec("postponed", table, "thing")
