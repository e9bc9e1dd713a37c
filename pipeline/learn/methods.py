"""The values of `--method`."""

from typing import Any, TypeAlias

from pipeline.learn.bayes.method import Bayes
from pipeline.learn.method import Method
from pipeline.learn.svm.linear import Linear
from pipeline.learn.svm.methods import AlignmentBased, BlockNorm, RuleBased, SingleKernel
from pipeline.specs import read_spec

# A method's `form` says which data it takes, so the type checker cannot know.
AnyMethod: TypeAlias = Method[Any]

METHODS: dict[str, type[AnyMethod]] = {
    method.name: method
    for method in (SingleKernel, RuleBased, AlignmentBased, BlockNorm, Linear, Bayes)
}


def read_method(spec: str) -> AnyMethod:
    return read_spec(spec, METHODS, "method")
