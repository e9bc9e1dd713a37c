"""Keep, of a fit and its training data, only what scoring needs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pipeline.arrays import Floats
from pipeline.data.datasets import Dataset
from pipeline.data.encodings import vectors_of
from pipeline.kernels.encoder import Encoder
from pipeline.kernels.engines.feature_map import FeatureMap
from pipeline.kernels.engines.features import Vectors, number_keys
from pipeline.kernels.kernel import Kernel
from pipeline.learn.matrices import clipped
from pipeline.learn.method import Fit, Method
from pipeline.model.file import Model


def coefficients_by_kernel(
    fit: Fit, kernels: Sequence[Kernel], removed: Mapping[int, Floats]
) -> dict[Kernel, Floats]:
    """(training row, draw), with each kernel's weight and repair folded in."""
    shared = fit.coefficients.reshape(len(fit.coefficients), -1)
    weights = np.ones(len(kernels)) if fit.weights is None else fit.weights
    return {
        kernel: weight * (clipped(shared.T, removed[m]).T if m in removed else shared)
        for m, (kernel, weight) in enumerate(zip(kernels, weights, strict=True))
        if weight
    }


def weight_vector(vectors: Vectors, coefficients: Floats) -> dict[str, Floats]:
    numbers, keys = number_keys(vectors.keys)
    terms = vectors.values * np.repeat(coefficients, np.diff(vectors.starts))
    return {"keys": keys, "weights": np.bincount(numbers, terms, len(keys))}


def described(kernel: Kernel) -> dict[str, Any]:
    """With every parameter, so that a new default cannot change an old model."""
    return {"spec": str(kernel), "parameters": kernel.parameters, **kernel.identity}


def distil(
    fit: Fit,
    method: Method,
    kernels: Sequence[Kernel],
    removed: Mapping[int, Floats],
    datasets: Sequence[Dataset],
) -> Model:
    """`removed` holds the directions that were clipped from each indefinite kernel."""
    used = coefficients_by_kernel(fit, kernels, removed)
    support = np.flatnonzero(np.hstack(list(used.values())).any(axis=1))
    inputs = type(datasets[0].inputs).join([d.inputs for d in datasets]).select(support)
    arrays, needs_inputs = {"bias": np.atleast_1d(fit.bias)}, False
    if fit.noise is not None:
        arrays["noise"] = fit.noise
    linear = fit.noise is None and not method.multiplies
    for m, (kernel, coefficients) in enumerate(used.items()):
        own = {"coefficients": coefficients[support]}
        if linear and isinstance(kernel, FeatureMap) and kernel.explicit:
            own = weight_vector(kernel.prepare(inputs), coefficients[support, 0])
        elif isinstance(kernel, Encoder):
            vectors = np.concatenate([vectors_of(kernel, dataset) for dataset in datasets])
            own |= {"vectors": vectors[support], "constants": kernel.constants}
        else:
            needs_inputs = True
        arrays |= {f"{name}{m}": array for name, array in own.items()}
    manifest = datasets[0].entry.manifest
    facts = {
        "trained_on": [dataset.name for dataset in datasets],
        "method": str(method),
        "settings": fit.settings,
        "kernels": list(map(described, used)),
        "multiplies": method.multiplies,
        "likelihood": method.parameters.get("likelihood"),
        "calibration": fit.calibration,
        "support_vectors": len(support),
        **{key: manifest.get(key) for key in ("parser", "parser_spec", "options", "classes")},
    }
    return Model(facts, arrays, inputs if needs_inputs else None)
