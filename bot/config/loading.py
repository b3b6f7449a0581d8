"""Reads the config file, and words each mistake with its line, its key and the nearest valid one."""

from pathlib import Path
from typing import Any, get_args, get_origin

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from bot.config.schema import Config
from bot.errors import UserError, did_you_mean

Keys = tuple[str, ...]
DEEPEST_KEY = 6


def load_config(path: Path) -> Config:
    try:
        content = path.read_bytes()
        settings = yaml.safe_load(content)
    except FileNotFoundError:
        raise UserError(f"There is no config file at {path}. `dejabug init OWNER/NAME` writes one.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UserError(f"{path}, line {line}: not valid YAML: {error.problem}") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise UserError(f"{path}: not valid YAML in UTF-8: {error}") from None
    lines = _key_lines(yaml.compose(content, yaml.SafeLoader), (), path)
    try:
        return Config.model_validate(settings, context={"folder": path.parent})
    except ValidationError as error:
        raise UserError("\n".join(_describe(problem, path, lines) for problem in error.errors())) from None


def _key_lines(node: yaml.Node | None, above: Keys, path: Path) -> dict[Keys, int]:
    lines: dict[Keys, int] = {}
    if isinstance(node, yaml.MappingNode) and len(above) < DEEPEST_KEY:
        for key, value in node.value:
            keys, line = (*above, str(key.value)), key.start_mark.line + 1
            if keys in lines:
                # YAML would keep the last one, and lose the first in silence.
                raise UserError(f"{path}, line {line}: '{key.value}' is already set on line {lines[keys]}.")
            lines[keys] = line
            lines |= _key_lines(value, keys, path)
    return lines


def _describe(problem: ErrorDetails, path: Path, lines: dict[Keys, int]) -> str:
    keys = tuple(key for key in problem["loc"] if isinstance(key, str) and key != "[key]")
    line = lines.get(keys) or lines.get(keys[:-1])
    place = f"{path}, line {line}" if line else str(path)
    setting = f"'{'.'.join(keys)}' " if keys else ""
    match problem["type"]:
        case "extra_forbidden":
            hint = did_you_mean(keys[-1], _type_at(keys[:-1]).model_fields)
            return f"{place}: unknown setting {setting.rstrip()}.{hint}"
        case "literal_error":
            choices = get_args(_type_at(keys))
            hint = did_you_mean(str(problem["input"]), choices)
            return f"{place}: {setting}is '{problem['input']}', but should be one of {', '.join(choices)}.{hint}"
        case "missing":
            return f"{place}: {setting}is missing."
        case "model_type" | "dict_type":
            return f"{place}: {setting}should hold settings, one `key: value` to a line."
        case "tuple_type":
            return f"{place}: {setting}should be a list, as in [one, two]."
        case _:
            return f"{place}: {setting}{problem['msg'].removeprefix('Value error, ').removeprefix('Input ')}"


def _type_at(keys: Keys) -> Any:
    section: Any = Config
    for key in keys:
        if get_origin(section) is dict:
            section = get_args(section)[1]
        elif issubclass(section, BaseModel):
            section = section.model_fields[key].annotation
    return section
