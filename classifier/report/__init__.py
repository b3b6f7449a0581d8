"""Reads an issue once. Its body, its reporter's replies and its attachments give one `Report`.

`forms` splits the body into fields, `versions` reads what the reporter runs, `replies` what they said later, and
`gaps` finds what is plainly missing.
"""

from classifier.report.report import Report

__all__ = ["Report"]
