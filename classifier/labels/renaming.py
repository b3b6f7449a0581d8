"""Renames a label in a trained model, so that it need not wait for the next training."""

from dataclasses import replace

from classifier.labels.model import LabelModel


def with_label_renamed(model: LabelModel, old: str, new: str) -> LabelModel:
    """Returns a copy. A deleted label that was called `new` takes the old name, so that names stay unique."""
    if old not in model.examples:
        return model
    swapped = {old: new, new: old}
    return replace(
        model,
        examples={swapped.get(name, name): count for name, count in model.examples.items()},
        workflow=frozenset(swapped.get(name, name) for name in model.workflow),
        learned=tuple(swapped.get(name, name) for name in model.learned),
    )
