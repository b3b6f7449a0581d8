"""A repository's template text, learned as the lines that many of its issues share."""

import re

from classifier.matching.arrays import Rows
from classifier.matching.bags import PROSE, Bag, Bags, Part
from classifier.report import Report
from classifier.report.forms import without_notes
from classifier.text.lines import lines_of, template_form
from classifier.text.terms import terms_of

FEWEST_USES = 8
SMALLEST_SHARE = 0.003
# A young tracker cannot wait for so many uses.
YOUNG_FEWEST_USES = 3
YOUNG_SHARE = 0.25
FORM_LINE_USES = 2

# "### What happened?"   |   "- [x] I have searched"   |   "**To reproduce**"
_FORM_LINE = re.compile(r"#{2,6} |[-*] \[[xX ]\] |\*\*[^*]+\*\*:?$")


class Templates:
    """Counts follow every added issue, so a new template is learned without retraining."""

    def __init__(self, lines: Bags) -> None:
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

    def own_lines(self, report: Report) -> list[str]:
        """The lines that the reporter wrote. An error is kept however many have met it."""
        lines = lines_of(without_notes(report.reading.prose))
        uses = self.lines.frequency(terms_of(map(template_form, lines))).tolist()
        common, errors = self._fewest_uses, [error.line for error in report.reading.errors]
        return [
            line
            for line, count in zip(lines, uses, strict=True)
            if count < (FORM_LINE_USES if _FORM_LINE.match(line) else common) or any(error in line for error in errors)
        ]


def bag_of_lines(body: str) -> Bag:
    return Bag.of(Part(terms_of(map(template_form, lines_of(body))), PROSE))
