"""The values of `--method`."""

from pipeline.learn.bayes.method import Bayes
from pipeline.learn.margin_methods import AlignmentBased, BlockNorm, RuleBased, SingleKernel
from pipeline.learn.method import Method
from pipeline.specs import read_spec

METHODS: dict[str, type[Method]] = {
    method.name: method for method in (SingleKernel, RuleBased, AlignmentBased, BlockNorm, Bayes)
}


def read_method(spec: str) -> Method:
    return read_spec(spec, METHODS, "method")
