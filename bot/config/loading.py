"""Reads a YAML file of settings, and words each mistake with its line, its key and the nearest valid one."""

import logging
import re
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

import yaml
from pydantic import BaseModel, RootModel, ValidationError
from pydantic_core import ErrorDetails

from bot.base.decoding import as_text
from bot.base.errors import UserError, did_you_mean
from bot.config.schema import Config

log = logging.getLogger(__name__)
Keys = tuple[str, ...]
Loaded = TypeVar("Loaded", bound=BaseModel)
DEEPEST_KEY = 6
LARGEST_FILE = 1_000_000
# In the indent or after a key, as text from a web page or a Chinese keyboard has them
WRONG_BLANK = re.compile(r"(?:^ *+|:)[\t\xa0\u3000]", re.M)
# "See #12" and "Run it # twice" were meant as text, unlike a comment that is set apart:    # optional
TEXT_TAKEN_AS_COMMENT = re.compile(r"[ \t]#|[ \t]{2,200}#\S")


def load_config(path: Path) -> Config:
    if not path.exists():
        raise UserError(f"There is no config file at {path}. `dejabug init OWNER/NAME` writes one.")
    return load_yaml(path, Config)


def load_yaml(path: Path, schema: type[Loaded], prose_keys: Keys = ()) -> Loaded:
    """Reads and validates the file. The values of `prose_keys` get a warning where a # cuts them short."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise UserError(f"{path} is larger than {LARGEST_FILE:,} bytes, the limit for settings.")
        content = as_text(path.read_bytes(), str(path)).read()
        settings = yaml.safe_load(content)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UserError(f"{path}, line {line}: not valid YAML: {error.problem}{_blank_hint(content)}") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise UserError(f"{path}: not valid YAML: {error}") from None
    lines = _key_lines(yaml.compose(content, yaml.SafeLoader), (), path)
    _warn_of_cut_values(content, prose_keys, path)
    try:
        return schema.model_validate(settings, context={"folder": path.parent})
    except ValidationError as error:
        raise UserError("\n".join(_describe(problem, schema, path, lines) for problem in error.errors())) from None


def _blank_hint(content: str) -> str:
    if not (blank := WRONG_BLANK.search(content)):
        return ""
    line = content.count("\n", 0, blank.start()) + 1
    return f". Line {line} has a tab, a no-break space or a full-width one, where YAML needs plain spaces."


def _warn_of_cut_values(content: str, keys: Keys, path: Path) -> None:
    scalars = (token for token in yaml.scan(content, yaml.SafeLoader) if isinstance(token, yaml.ScalarToken))
    for key, value in pairwise(scalars):
        if key.value in keys and value.plain and TEXT_TAKEN_AS_COMMENT.match(content, value.end_mark.index):
            log.warning(
                f"{path}, line {value.end_mark.line + 1}: '{key.value}' is cut short at #, which starts a comment in "
                "YAML. Put the text in quotes to keep all of it."
            )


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
    elif isinstance(node, yaml.SequenceNode) and len(above) < DEEPEST_KEY:
        for index, item in enumerate(node.value):
            keys = (*above, str(index))
            lines |= {keys: item.start_mark.line + 1} | _key_lines(item, keys, path)
    return lines


def _describe(problem: ErrorDetails, schema: type[BaseModel], path: Path, lines: dict[Keys, int]) -> str:
    keys = tuple(str(key) for key in problem["loc"] if key != "[key]")
    line = lines.get(keys) or lines.get(keys[:-1])
    place = f"{path}, line {line}" if line else str(path)
    setting = f"'{'.'.join(keys)}' " if keys else ""
    match problem["type"]:
        case "extra_forbidden":
            hint = did_you_mean(keys[-1], _type_at(schema, keys[:-1]).model_fields)
            return f"{place}: unknown setting {setting.rstrip()}.{hint}"
        case "literal_error":
            choices = get_args(_type_at(schema, keys))
            hint = did_you_mean(str(problem["input"]), choices)
            return f"{place}: {setting}is '{problem['input']}', but should be one of {', '.join(choices)}.{hint}"
        case "missing":
            return f"{place}: {setting}is missing."
        case "model_type" | "dict_type":
            return f"{place}: {setting}should hold settings, one `key: value` to a line."
        case "tuple_type" | "list_type":
            return f"{place}: {setting}should be a list, as in [one, two]."
        case _:
            return f"{place}: {setting}{problem['msg'].removeprefix('Value error, ').removeprefix('Input ')}"


def _type_at(section: Any, keys: Keys) -> Any:
    if isinstance(section, type) and issubclass(section, RootModel):
        section = section.model_fields["root"].annotation
    for key in keys:
        if get_origin(section) in (dict, list, tuple):
            section = get_args(section)[-1 if get_origin(section) is dict else 0]
        else:
            section = section.model_fields[key].annotation
    return section
