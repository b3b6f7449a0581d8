"""For one problem, its threads, pull requests, releases and docs give one standing and one fix.

`resolution` asks each of the `sources` and picks among their fixes, whose types are in `model`. `threads` reads a
thread, `changes` follows pull requests, `delivery` compares one with the `releases` and the reporter's version, and
`docs` finds an error in the documentation.
"""
