"""Reads a thread: the comment that solved it, and claims such as "fixed in 2.4".

`parsing` tags what each comment says, `replies` finds who answers whom, and `features` makes numbers of both.
`solution` picks the best comment, `excerpt` trims it, and `claims` finds where the fix is said to be.
"""
