"""Pull requests and releases: which change fixes a problem, which release holds it, and whether the reporter has it.

`links` reads a pull request's text, `keys` indexes it, and `commits` finds it by a commit's message. `log` is a
repository's changes and `releases`. `candidates` finds the pull requests for a problem's `chains` of reports, and
`lineage` their backports and reverts.
`standings` compares one with the reporter's version, whose `version_names` are learned. `step` adds all that to a
triage. `suspects` lists what may have caused a regression, and `replay` gives the log as it stood in the past.
"""

from classifier.changes.chains import with_marked_reports
from classifier.changes.log import ChangeLog
from classifier.changes.step import fixing_change, with_changes
from classifier.changes.suspects import Suspects, suspects

__all__ = ["ChangeLog", "Suspects", "fixing_change", "suspects", "with_changes", "with_marked_reports"]
