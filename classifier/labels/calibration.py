"""Fits the formula that turns cues into probabilities."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from classifier.labels.cues import STARTING_WEIGHTS, Calibration, own_scores

# How firmly each kind of parameter is held at its starting value.
WEIGHT_PENALTY = 0.3
OFFSET_PENALTY = 20.0
SLOPE_PENALTY = 5.0
MOST_STEPS = 150


def calibrate(cues: NDArray[np.float32], truth: NDArray[np.bool_]) -> Calibration:
    """Logistic regression over all held-out issues and labels together, so that rare labels borrow from common ones."""
    shared, labels = len(STARTING_WEIGHTS), truth.shape[1]
    start = np.concatenate([list(STARTING_WEIGHTS.values()), np.zeros(2 * labels)])
    penalty = np.repeat([WEIGHT_PENALTY, OFFSET_PENALTY, SLOPE_PENALTY], [shared, labels, labels])

    def unpacked(parameters: NDArray[np.float64]) -> Calibration:
        return Calibration(*np.split(parameters.astype(np.float32), [shared, shared + labels]))

    def loss_and_gradient(parameters: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        log_odds = unpacked(parameters).log_odds(cues)
        errors, moved = expit(log_odds) - truth, parameters - start
        loss = (np.logaddexp(0, log_odds) - truth * log_odds).sum(dtype=np.float64) + penalty @ moved**2 / 2
        gradients = [np.tensordot(cues, errors), errors.sum(axis=0), (errors * own_scores(cues)).sum(axis=0)]
        return loss, np.concatenate(gradients) + penalty * moved

    return unpacked(minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": MOST_STEPS}).x)
