"""Reads a posted form into a typed model, and carries out one that is about several issues."""

from collections.abc import Callable, Sequence
from typing import TypeVar, get_origin

from flask import abort, request
from pydantic import BaseModel, ValidationError

from bot.base.errors import UserError
from bot.base.text import counted

Form = TypeVar("Form", bound=BaseModel)
Item = TypeVar("Item")


def read_form(model: type[Form]) -> Form:
    """Validates the fields, and answers 400 if they do not fit. A list takes every value of a repeated field."""
    values = {
        name: request.form.getlist(name) if get_origin(field.annotation) is list else request.form[name]
        for name, field in model.model_fields.items()
        if name in request.form
    }
    try:
        return model.model_validate(values)
    except ValidationError:
        abort(400, "The form is damaged.")


def for_each(chosen: Sequence[Item], decide: Callable[[Item], None]) -> tuple[list[Item], str]:
    """Does all that can be done. Returns those items, and a sentence on the others. Raises if nothing could be."""
    done, problems = [], []
    for item in chosen:
        try:
            decide(item)
            done.append(item)
        except UserError as error:
            problems.append(str(error))
    tally = f"{len(problems)} of {len(chosen)} could not be done. " if len(chosen) > 1 else ""
    if problems and not done:
        raise UserError(tally + problems[0])
    return done, f" {tally}{problems[0]}" if problems else ""


def named(numbers: Sequence[int]) -> str:
    return counted(len(numbers), "issue") if numbers[1:] else f"#{numbers[0]}"
