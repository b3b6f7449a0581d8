"""The keywords of a query, each with the terms that count as a hit and its weight."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from classifier.duplicates.index import Index
from classifier.text.filler import FILLER
from classifier.text.gloss import chinese_words, is_chinese, translations
from classifier.text.terms import Bag, bag_of, distinct, is_unspaced, token_terms, tokens

MOST_KEYWORDS = 40
LETTERS_READ = 3000
# The weight of a word in the body, where one in the title has 1.
BODY_WEIGHT = 0.5

# The parts of a name such as `load_from_disk` that say nothing.
_JOINTS = frozenset(token_terms(word)[0] for word in ("to", "of", "from", "is", "in", "as", "by", "for", "with"))


@dataclass(frozen=True, slots=True)
class Keyword:
    """`synonyms` is one term, or a Chinese word's own terms and its translations. `rarity` is the commonest one's."""

    synonyms: Bag
    rarity: float
    weight: float

    @property
    def is_unknown(self) -> bool:
        """No issue has it."""
        return self.rarity >= 1


def keywords_of(index: Index, title: str, body: str) -> list[Keyword]:
    """Extract a query's keywords, the weightiest first. A question is a body with no title."""
    weights = dict.fromkeys(_synonym_sets(index, body[:LETTERS_READ]), BODY_WEIGHT if title else 1.0)
    weights |= dict.fromkeys(_synonym_sets(index, title), 1.0)
    if not weights:
        return []
    terms, starts = np.concatenate(list(weights)).astype(np.uint32), np.cumsum([0, *map(len, weights)])[:-1]
    in_either = np.minimum(index.views["words"].rarity(terms), index.views["gloss"].rarity(terms))
    rarities = zip(weights, np.minimum.reduceat(in_either, starts).tolist(), strict=True)
    weightiest = sorted(rarities, key=lambda entry: -weights[entry[0]] * entry[1])[:MOST_KEYWORDS]
    return [
        Keyword(bag_of(distinct(np.array(synonyms, np.uint32))), rarity, weights[synonyms] * rarity)
        for synonyms, rarity in weightiest
    ]


def _synonym_sets(index: Index, text: str) -> Iterator[tuple[int, ...]]:
    words = tokens(text)
    for token in dict.fromkeys(words):
        if is_chinese(token):
            yield from (
                (*translations(word), *token_terms(word)) for word in chinese_words(token) if translations(word)
            )
        elif _is_content(token):
            yield from ((term,) for term in token_terms(token) if term not in _JOINTS)
    # "suffix array" also finds "suffixarray".
    pairs = (pair for pair in pairwise(words) if all(word.isalpha() and word.isascii() for word in pair))
    compounds = [token_terms("".join(pair).lower())[0] for pair in pairs if all(map(_is_content, pair))]
    in_titles = index.views["title"].frequency(np.array(compounds, np.uint32))
    in_texts = index.views["words"].frequency(np.array(compounds, np.uint32))
    yield from ((term,) for term, count in zip(compounds, np.minimum(in_titles, in_texts), strict=True) if count)


def _is_content(token: str) -> bool:
    return (len(token) > 1 or is_unspaced(token)) and token.lower() not in FILLER
