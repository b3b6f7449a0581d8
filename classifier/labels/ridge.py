"""The linear model: ridge regression for all labels at once, in which newer issues count for more.

It is solved on the issues' similarities to one another (kernel ridge). One Cholesky factorisation then gives both
the weights and, for any issue, the score that a model trained only on earlier issues would have given it.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import linalg, sparse

from classifier.labels.features import Vocabulary
from classifier.labels.linear_model import LinearModel

L2_PENALTY = 0.45
# Added to every similarity, it gives each label an intercept.
INTERCEPT = 0.1
# Labelling habits drift. This share of two issues' similarity decays with the number of issues between them.
DECAY_SHARE = 0.6
DECAY_DISTANCE = 2000
# A model in use is a little out of date, so a held-out issue is scored without this share of the issues before it.
STALENESS = 0.02

# Features that more than this share of issues have are quicker to multiply as a dense matrix.
_DENSE_SHARE = 0.03
_ROWS_AT_ONCE = 250


def fit_ridge(
    vocabulary: Vocabulary, vectors: sparse.csr_array, truth: NDArray[np.bool_], held_out: int, in_time_order: bool
) -> tuple[LinearModel, NDArray[np.float32]]:
    """Fit on all the issues, and score each of the last `held_out` from earlier issues alone."""
    count = len(truth)
    times = np.arange(count, dtype=np.float32) if in_time_order else np.zeros(count, np.float32)

    # Transposed, the array is in the order that LAPACK factorises without a copy.
    factor = linalg.cholesky(_kernel(vectors, times).T, overwrite_a=True, check_finite=False).T
    innovations = linalg.solve_triangular(factor, truth.astype(np.float32), lower=True, check_finite=False)
    first = count - held_out
    held_out_scores = np.tril(factor[first:], first - 1 - int(STALENESS * count)) @ innovations

    dual_weights = linalg.solve_triangular(factor.T, innovations, check_finite=False)
    del factor
    dual_weights *= _decay(times.max(initial=0) - times)[:, None]
    return LinearModel.rounded(
        vocabulary, vectors.T @ dual_weights, INTERCEPT * dual_weights.sum(axis=0)
    ), held_out_scores


def _kernel(vectors: sparse.csr_array, times: NDArray[np.float32]) -> NDArray[np.float32]:
    """The kernel matrix with the L2 penalty on its diagonal. Only the lower triangle is complete."""
    count, width = vectors.shape
    is_common = np.bincount(vectors.indices, minlength=width) > _DENSE_SHARE * count
    common, rare = vectors[:, is_common].toarray(), vectors[:, ~is_common]
    matrix = np.zeros((count, count), np.float32)
    # Issues are evenly spaced in time, so each row of the decay is its neighbour shifted by one.
    decay = sliding_window_view(_decay(np.concatenate([times[:0:-1], times])), count)[::-1]
    for start in range(0, count, _ROWS_AT_ONCE):
        end = start + _ROWS_AT_ONCE
        products = common[start:end] @ common[:end].T + (rare[:end] @ rare[start:end].T).toarray().T
        matrix[start:end, :end] = (products + INTERCEPT) * decay[start:end, :end]
    matrix[np.diag_indices(count)] += L2_PENALTY
    return matrix


def _decay(distance: NDArray[np.float32]) -> NDArray[np.float32]:
    return (1 - DECAY_SHARE + DECAY_SHARE * np.exp(-distance / DECAY_DISTANCE)).astype(np.float32, copy=False)
