"""A repository's template text, learned as the lines that many of its issues share."""

import re

from classifier.duplicates.storage import Rows
from classifier.duplicates.view import View
from classifier.text.lines import error_in, lines_of, template_form
from classifier.text.terms import Bag, bag_of, terms_of

FEWEST_USES = 8
SMALLEST_SHARE = 0.003
# A young tracker cannot wait for so many uses.
YOUNG_FEWEST_USES = 3
YOUNG_SHARE = 0.25
FORM_LINE_USES = 2

# "<!-- Describe the bug -->", which a reader never sees
_HIDDEN = re.compile(r"<!--(?:(?!<!--).){0,2000}?-->", re.DOTALL)
# "### What happened?"   |   "- [x] I have searched"   |   "**To reproduce**"
_FORM_LINE = re.compile(r"#{2,6} |[-*] \[[xX ]\] |\*\*[^*]+\*\*:?$")


class Templates:
    """Counts follow every added issue, so a new template is learned without retraining."""

    def __init__(self, lines: View) -> None:
        self.lines = lines

    def learn(self, row: int, body: str) -> None:
        self.lines.put(row, bag_of_lines(body))

    def lines_in_each(self) -> Rows:
        """How many template lines each row has. Where that changes, the row has to be read again."""
        return self.lines.count_common(self._fewest_uses)

    @property
    def _fewest_uses(self) -> float:
        issues = len(self.lines)
        return min(max(FEWEST_USES, SMALLEST_SHARE * issues), max(YOUNG_FEWEST_USES, YOUNG_SHARE * issues))

    def own_lines(self, text: str) -> list[str]:
        """The lines that the reporter wrote. An error is kept however many have met it."""
        lines = lines_of(_HIDDEN.sub("", text))
        uses = self.lines.frequency(terms_of(map(template_form, lines))).tolist()
        common = self._fewest_uses
        return [
            line
            for line, count in zip(lines, uses, strict=True)
            if count < (FORM_LINE_USES if _FORM_LINE.match(line) else common) or error_in(line)
        ]


def bag_of_lines(body: str) -> Bag:
    return bag_of(terms_of(map(template_form, lines_of(body))))
