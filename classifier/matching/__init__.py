"""Finds what a report is like: earlier issues, pull requests, and the docs pages that people were sent to.

`profile` turns a report into a bag of terms, and `bags` stores and searches those. `pointers` reads what people linked,
and `problems` knows which reports belong together. `index` holds all that for a repository. For a query, `candidates`
gathers its TF-IDF neighbours, `features` describes them, and `scorer` orders them and says how sure it is. `matches`
gives the result, and `evidence` the reason for it. `learning` draws the scorer's examples from a tracker's past.
"""
