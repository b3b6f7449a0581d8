"""Learned weights, by feature name. The shipped ones are fitted by scripts/fit_duplicates.py."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib import resources

import numpy as np

from classifier.duplicates.storage import Floats

Linear = Mapping[str, float]


@dataclass(frozen=True, slots=True)
class Weights:
    ranker: Linear
    # Each ranking feature's standard deviation, which sets how far adapting may move its weight.
    spread: Linear
    judge: Linear


@cache
def shipped_weights(*, semantic: bool) -> Weights:
    name = "weights-semantic.json" if semantic else "weights.json"
    return Weights(**json.loads(resources.files(__package__).joinpath(name).read_text(encoding="utf-8")))


def weighted_sum(weights: Linear, features: Mapping[str, Floats]) -> Floats:
    return np.asarray(np.fromiter(weights.values(), np.float64) @ np.array([features[name] for name in weights]))
