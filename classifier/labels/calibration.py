"""Fits the logistic regression that turns a label's cues into its probability."""

from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from classifier.labels.cues import CUES, Calibration, cues_of, own_scores

# The L2 penalty on the weights that all labels share, and on each label's own offset and slope.
WEIGHT_PENALTY = 0.03
OFFSET_PENALTY = 20.0
SLOPE_PENALTY = 5.0
# A cautious formula for a tracker too small to have its own. It counts as this many observations.
PRIOR_WEIGHTS = {"constant": -3.5, "score": 5.5, "faint score": 5.0, "rival's score": -2.0, "vote": 1.0}
PRIOR_OBSERVATIONS = 30


def calibrate(cues: NDArray[np.float32], truth: NDArray[np.bool_]) -> Calibration:
    """One regression over all held-out issues and labels, so that rare labels borrow from common ones."""
    shared, labels = len(CUES), truth.shape[1]
    label_of = sparse.kron(np.ones((len(truth), 1)), sparse.eye_array(labels), format="csr")
    observed = sparse.hstack([cues.reshape(shared, -1).T, label_of, label_of * own_scores(cues).reshape(-1, 1)])
    prior_cues, prior_truth, prior_weights = _prior_observations()
    prior = sparse.hstack([prior_cues, sparse.csr_array((len(prior_cues), 2 * labels))])
    # scikit-learn has one penalty for all columns. Scaling a column down raises its own.
    scale = np.repeat([WEIGHT_PENALTY, OFFSET_PENALTY, SLOPE_PENALTY], [shared, labels, labels]) ** -0.5
    regression = LogisticRegression(fit_intercept=False, solver="newton-cholesky", tol=1e-6).fit(
        sparse.vstack([observed, prior], format="csr") @ sparse.diags_array(scale),
        np.concatenate([truth.ravel(), prior_truth]),
        np.concatenate([np.ones(truth.size), prior_weights]),
    )
    return Calibration(*np.split((regression.coef_[0] * scale).astype(np.float32), [shared, shared + labels]))


def _prior_observations() -> tuple[NDArray[np.float32], NDArray[np.bool_], NDArray[np.float64]]:
    """A grid of cues, each once with the label and once without, weighted by the chance that the prior gives that."""
    grid = np.array(list(product((0, 0.15, 0.5, 1), (0, 0.5, 1), (0, 1))), np.float32)
    cues = cues_of(grid[:, :2], grid[:, [2, 2]], np.ones(2, np.bool_))[:, :, :1]
    prior = Calibration(np.array([PRIOR_WEIGHTS[cue] for cue in CUES], np.float32), *np.zeros((2, 1), np.float32))
    chance = prior.confidence(cues).ravel()
    weights = np.concatenate([chance, 1 - chance], dtype=np.float64) * PRIOR_OBSERVATIONS / len(grid)
    return np.tile(cues[:, :, 0].T, (2, 1)), np.repeat([True, False], len(grid)), weights
