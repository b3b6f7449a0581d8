"""Reads CODEOWNERS, and finds the rule for a file as a trace prints it."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass

from pathspec import GitIgnoreSpec

# The first that exists counts.
PATHS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS", ".gitea/CODEOWNERS")
LONGEST_PATH = 300
# GitLab: "[Backend] @team", "^[Docs][2] @writer"
_SECTION = re.compile(r"\^?\[[^\]]*\](?:\[\d+\])?(?:\s+(.*))?")
_COMMENT = re.compile(r"(?:^|\s)#.*")
_BLANKS = re.compile(r"(?<!\\)\s+")


@dataclass(frozen=True, slots=True)
class Rule:
    pattern: str
    # Logins and teams, without the "@". None at all takes the owners of an earlier rule away.
    owners: tuple[str, ...]
    matches: Callable[[str], object]

    @property
    def covers_everything(self) -> bool:
        return not self.pattern.strip("*/.")


class CodeOwners:
    def __init__(self, text: str, *, is_regex: bool = False) -> None:
        """Gitea's patterns are regular expressions, and the other forges' are those of .gitignore."""
        self._rules = list(_rules_in(text, is_regex=is_regex))
        self.folders = {part for rule in self._rules for part in rule.pattern.lower().strip("/").split("/")[:2] if part}

    def rule_for(self, printed: str, project_names: Collection[str]) -> Rule | None:
        """The last rule that fits wins. An installed file has lost the folders above its package, such as `src/`."""
        parts = printed[-LONGEST_PATH:].replace("\\", "/").strip("/").split("/")
        starts = [index for index, part in enumerate(parts[:-1]) if part.lower() in project_names]
        first = starts[-1] if starts else 0
        endings = ["/".join(parts[start:]) for start in range(first, first + 2 if starts else len(parts))]
        for rule in reversed(self._rules):
            above, found, _ = f"/{rule.pattern}/".partition(f"/{parts[first]}/")
            restored = [f"{above.strip('/')}/{endings[0]}"] if starts and found else []
            if any(map(rule.matches, (*endings, *restored))):
                return rule
        return None


def _rules_in(text: str, *, is_regex: bool) -> Iterator[Rule]:
    section_owners: tuple[str, ...] = ()
    for line in filter(None, (_COMMENT.sub("", line).strip() for line in text.splitlines())):
        if not is_regex and (section := _SECTION.fullmatch(line)):
            section_owners = _logins((section[1] or "").split())
        elif not line.startswith("!"):
            pattern, *names = _BLANKS.split(line)
            # A forge skips a line that it cannot read, too.
            with suppress(ValueError, re.error):
                matches = re.compile(pattern).fullmatch if is_regex else _glob(pattern)
                yield Rule(pattern, _logins(names) or section_owners, matches)


def _glob(pattern: str) -> Callable[[str], object]:
    spec = GitIgnoreSpec.from_lines([pattern])
    if not pattern.endswith("/*") or "**" in pattern:
        return spec.match_file
    # Unlike in .gitignore, "docs/*" leaves out what is in the folders of docs.
    return lambda path: path.count("/") == pattern.lstrip("/").count("/") and spec.match_file(path)


def _logins(names: list[str]) -> tuple[str, ...]:
    """An e-mail address cannot be assigned."""
    return tuple(name.lstrip("@") for name in names if name.startswith("@") and name.strip("@"))
