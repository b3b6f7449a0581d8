"""The phrase view: each pair of neighbouring words at the start of an issue."""

from classifier.text.terms import Bag, bag_of, runs, words

LETTERS_READ = 1500


def phrase_bag(text: str) -> Bag:
    return bag_of(runs(words(text[:LETTERS_READ]), 2))
