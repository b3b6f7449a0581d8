"""Known fixes: the comment that solved a thread, and the status of a matched problem.

`parsing` and `phrases` tag what each comment says, `replies` finds who answers whom, and `features` makes numbers of
both. `solution` picks the best comment, `excerpt` trims it, and `fix_claims` finds "fixed in ...". `selection` gathers
fixes from the `sources` for a new issue, and `fix_status` compares the fix with the reporter's `versions`.
"""

from classifier.fixes.fix_status import standing
from classifier.fixes.selection import known_fixes
from classifier.fixes.solution import find_solution

__all__ = ["find_solution", "known_fixes", "standing"]
