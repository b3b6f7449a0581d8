"""Known fixes: the comment that solved a thread, and where a matched problem stands.

`reading` and `phrases` find what each comment does, `replies` who answers whom, and `cues` makes numbers of both.
`solution` picks the best comment, `excerpt` trims it, and `landings` finds "fixed in ...".
`offers` gathers solutions for a new issue, and `standings` compares the fix with the reporter's `versions`.
"""

from classifier.fixes.offers import known_fixes
from classifier.fixes.solution import find_solution
from classifier.fixes.standings import standing

__all__ = ["find_solution", "known_fixes", "standing"]
