"""Gram matrices made ready for a method, and the way back to the kernels that they came from."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.errors import InputError
from pipeline.learn import matrices
from pipeline.learn.method import Fit, Form, Method
from pipeline.learn.repair import NegativePart, clip_into, clipped, negative_directions, to_repair
from pipeline.learn.sharing import coefficients_on_plain_kernel, share_between_domains


class GramSource(NamedTuple):
    """One kernel's matrix, not yet in memory."""

    name: str
    psd: bool  # whether it is known to be positive semi-definite
    fill: Callable[[Floats], None]  # writes it into an array
    explicit: bool = False  # whether it counts features, of which a small corpus may have few


class Expansion(NamedTuple):
    """A fit as a sum over training rows: Σ_m coefficients[m] · k_m(x, rows) + bias."""

    coefficients: list[Floats]  # (row, draw) for each kernel; or one, for the product of them all
    bias: Floats

    def apply(self, blocks: Iterable[Floats], multiplies: bool) -> Floats:
        """Score new rows, as (row, draw), from each kernel's values against the training rows."""
        terms = [np.prod(list(blocks), axis=0, dtype=float)] if multiplies else blocks
        return self.bias + sum(k @ c for k, c in zip(terms, self.coefficients, strict=True))


@dataclass(frozen=True)
class Stack:
    """Matrices of the shape (kernels, rows, columns), whose first columns are their rows."""

    values: Floats
    form: Form  # under "mean" and "product", the kernels are already combined in one matrix
    scales: list[float]  # by which each kernel was divided
    mix: Floats  # each kernel's share of their mean
    indefinite: dict[int, NegativePart]  # the matrices to repair on each training set
    repaired_names: list[str]
    domains: Ints  # of the columns, as in `sharing`

    def directions(self, training: Ints) -> dict[int, Floats]:
        """Find what repair takes out of each indefinite matrix, for these training rows."""
        return {
            m: negative_directions(self.values[m], training, part)
            for m, part in self.indefinite.items()
        }

    def repaired(self, directions: Mapping[int, Floats]) -> Floats:
        if not directions:
            return self.values
        copy = np.empty_like(self.values)
        for m, matrix in enumerate(self.values):
            if m in directions:
                clip_into(copy[m], matrix, directions[m])
            else:
                copy[m] = matrix
        return copy

    def kernel_weights(self, fit: Fit) -> Floats | None:
        """Give the weight of each scaled kernel. A product has none."""
        if self.form == "stack":
            return fit.kernel_weights
        return None if self.form == "product" else self.mix

    def expansion(self, fit: Fit, directions: Mapping[int, Floats]) -> Expansion:
        """Fold the weights, repair, domains and scales into coefficients of the plain kernels."""
        bias = fit.bias
        by_matrix = []
        for m, weight in enumerate(fit.kernel_weights):
            coefficients = weight * fit.coefficients.reshape(len(fit.coefficients), -1)
            if m in directions:
                coefficients = clipped(coefficients.T, directions[m]).T
            if self.domains.any():
                coefficients, offset = coefficients_on_plain_kernel(coefficients, self.domains)
                bias = bias + offset
            by_matrix.append(coefficients)
        if self.form == "product":
            return Expansion([by_matrix[0] / np.prod(self.scales)], bias)
        if self.form == "mean":
            by_matrix = [share * by_matrix[0] for share in self.mix]
        return Expansion([c / scale for c, scale in zip(by_matrix, self.scales, strict=True)], bias)


def stored_form(form: Form, sources: Sequence[GramSource]) -> Form:
    """Keep kernels apart if one may need repair, since each is repaired by itself."""
    return "stack" if form == "mean" and not all(source.psd for source in sources) else form


def load_scaled(source: GramSource, out: Floats, scale: bool, in_mean: bool = False) -> float:
    """Fill `out` with a kernel's matrix divided by its scale, and return that scale."""
    source.fill(out)
    training_block = out[:, : len(out)]
    if not (in_mean and source.explicit):
        matrices.check_informative(training_block, f"The kernel {source.name}")
    size = matrices.scale_of(training_block) if scale else 1.0
    if size != 1:
        out /= size
    return size


def build_stack(
    sources: Sequence[GramSource],
    rows: int,
    domains: Ints,
    method: Method[Floats],
    *,
    repair: bool,
    dtype: np.dtype[np.floating],
) -> Stack:
    """Load the matrices, with a column for each entry of `domains`, in the form a method wants."""
    form = stored_form(method.form, sources)
    scale = method.scale
    mix = method.mix(len(sources))
    names = [source.name for source in sources]
    psd = [source.psd for source in sources]
    values = np.empty((len(sources) if form == "stack" else 1, rows, len(domains)), dtype)
    if form == "stack":
        scales = [load_scaled(s, out, scale) for s, out in zip(sources, values, strict=True)]
    else:
        scales = combine(sources, values[0], mix if form == "mean" else None, scale)
        names, psd = [" × ".join(names)], [all(psd)]
    if domains.any():
        for matrix in values:
            share_between_domains(matrix, domains)
    indefinite = to_repair(values, [f"The kernel {name}" for name in names], psd, repair)
    return Stack(values, form, scales, mix, indefinite, [names[m] for m in indefinite], domains)


def combine(
    sources: Sequence[GramSource], out: Floats, mix: Floats | None, scale: bool
) -> list[float]:
    """Fill `out` with the scaled kernels' mean or, without a `mix`, product. Return the scales."""
    if len(sources) == 1:
        return [load_scaled(sources[0], out, scale)]
    in_mean = mix is not None
    scales = [load_scaled(sources[0], out, scale, in_mean)]
    if mix is not None:
        out *= float(mix[0])
    term = np.empty_like(out)
    for m, source in enumerate(sources[1:], 1):
        scales.append(load_scaled(source, term, scale, in_mean))
        if mix is None:
            with np.errstate(over="ignore", invalid="ignore"):
                out *= term
        else:
            term *= float(mix[m])
            out += term
    if in_mean:
        matrices.check_informative(out[:, : len(out)], "The mean of the kernels")
    elif not np.isfinite(out).all():
        raise InputError("The product of the kernels overflows. Normalise them, or use rule=mean.")
    return scales
