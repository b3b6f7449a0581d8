"""A short conversation with the reporter: what to ask for, and what their replies add.

`forms` splits a report into its fields, `gaps` finds what is plainly missing, and `replies` reads the answers.
"""

from classifier.conversation.gaps import Ask, missing_from
from classifier.conversation.replies import outcome_in, replies_of, with_replies

__all__ = ["Ask", "missing_from", "outcome_in", "replies_of", "with_replies"]
