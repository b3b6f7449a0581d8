"""Fits the logistic regression that turns a label's cues into its probability."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from classifier.labels.probability import CUES, Calibration, own_scores

# Cautious weights for a tracker with fewer held-out examples than this. A fit is shrunk towards a multiple of them.
DEFAULT_WEIGHTS = {"constant": -3.5, "score": 5.5, "low score": 5.0, "rival's score": -2.0, "vote": 1.0}
FEWEST_EXAMPLES = 30
# The L2 penalty on the weights that all labels share, and on each label's own offset and slope.
WEIGHT_PENALTY = 0.3
OFFSET_PENALTY = 20.0
SLOPE_PENALTY = 5.0
# Most labels plainly do not apply to an issue. Of the pairs under these default log-odds, one in so many is kept.
PLAINLY_ABSENT = -3.5
SAMPLING_STEP = 10


def calibrate(cues: NDArray[np.float32], truth: NDArray[np.bool_]) -> Calibration:
    """Fit one regression over all held-out issues and labels, so that rare labels borrow from common ones."""
    default, labels = np.array([DEFAULT_WEIGHTS[cue] for cue in CUES], np.float32), truth.shape[1]
    if min(truth.sum(), (~truth).sum()) < FEWEST_EXAMPLES:
        return Calibration(default, np.zeros(labels, np.float32), np.zeros(labels, np.float32))

    # A row for each pair of an issue and a label.
    shared = cues.reshape(len(CUES), -1).T
    kept, sample_weight = _sample(shared @ default, truth.ravel())
    shared, label_of = shared[kept], sparse.eye_array(labels, format="csr")[kept % labels]
    blocks = [shared @ default[:, None], shared, label_of, label_of * own_scores(cues).reshape(-1, 1)[kept]]
    widths = [block.shape[1] for block in blocks]
    # scikit-learn has one penalty for all columns. Scaling a column down raises its own.
    scale = np.repeat([WEIGHT_PENALTY, WEIGHT_PENALTY, OFFSET_PENALTY, SLOPE_PENALTY], widths) ** -0.5
    rows = sparse.hstack(blocks, format="csr") @ sparse.diags_array(scale)
    fitted = LogisticRegression(fit_intercept=False, solver="newton-cholesky", tol=1e-6)
    fitted.fit(rows, truth.ravel()[kept], sample_weight)
    multiple, changes, offsets, slopes = np.split((fitted.coef_[0] * scale).astype(np.float32), np.cumsum(widths)[:-1])
    return Calibration(multiple * default + changes, offsets, slopes)


def _sample(log_odds: NDArray[np.float32], truth: NDArray[np.bool_]) -> tuple[NDArray[np.intp], NDArray[np.int64]]:
    """Subsample the easy negatives. Gives the rows to keep, and the weight of each."""
    is_easy = (log_odds < PLAINLY_ABSENT) & ~truth
    kept = np.concatenate([np.flatnonzero(~is_easy), np.flatnonzero(is_easy)[::SAMPLING_STEP]])
    return kept, np.where(is_easy[kept], SAMPLING_STEP, 1)
