"""Reads a posted form into a typed model."""

from typing import TypeVar, get_origin

from flask import abort, request
from pydantic import BaseModel, ValidationError

Form = TypeVar("Form", bound=BaseModel)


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
