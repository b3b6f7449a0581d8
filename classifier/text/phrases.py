"""Tags a sentence with its speech acts (advice, thanks, failure) from the phrases in `phrases.yaml`."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from itertools import product

import yaml

Words = tuple[str, ...]

# "doesnt", "cu118", or one Chinese character
WORD = re.compile(r"[a-z0-9_]+|[\u4e00-\u9fff]")
# "Did that fix it?", "解决了吗"
QUESTION = re.compile(r"(?:[?？]|[吗嘛么呢][。!！]?|了没有?)\W{0,3}$")
QUESTION_OPENERS = frozenset({"have you", "did you", "has anyone", "did anyone", "is there", "is this", "how to"})

# These report an outcome, so a question, a "not" or an "if" changes their meaning.
OUTCOMES = frozenset({"success", "landed", "own_fix"})
NEGATIONS = frozenset(
    {"not", "never", "doesnt", "didnt", "dont", "isnt", "wasnt", "hasnt", "havent", "wont", "cant", "cannot"}
    | {"couldnt", "nothing", "neither", "none", "不", "没", "未"}
)
CONDITIONS = frozenset({"if", "whether", "once", "until", "unless", "hope", "hopefully", "would", "否", "果"})
# Harmless alone ("how does it work"), these are a failure after a "not".
EFFECT_VERBS = frozenset({"work", "working", "help", "fix", "solve", "solving", "resolve", "解"})
LOOK_BACK = 3
POLITE_OPENERS = frozenset({"please", "just", "try", "then", "so", "or", "and", "also", "simply", "请", "先"})


def words_of(text: str) -> Words:
    return tuple(WORD.findall(text.lower().replace("'", "").replace("’", "")))


def acts_of(sentence: str, words: Words) -> set[str]:
    """The keys of `phrases.yaml` that apply to the sentence, and "question" or "command" for its mood."""
    is_question = bool(QUESTION.search(sentence[-8:])) or " ".join(words[:2]) in QUESTION_OPENERS
    acts = {"question"} if is_question else set()
    for start, act in _phrases_in(words):
        before = words[max(0, start - LOOK_BACK) : start]
        if act in OUTCOMES:
            if not NEGATIONS.isdisjoint(before):
                acts.add("failure")
            elif not is_question and CONDITIONS.isdisjoint(words[max(0, start - 2 * LOOK_BACK) : start]):
                acts.add(act)
        elif act == "effect":
            if not NEGATIONS.isdisjoint(before) and CONDITIONS.isdisjoint(words[:start]):
                acts.add("failure")
        elif act == "change" and POLITE_OPENERS.issuperset(before):
            acts |= {"change", "command"}
        elif act != "failure" or CONDITIONS.isdisjoint(before):
            acts.add(act)
    if words and words[0] == "try":
        acts |= {"advice", "command"}
    # "When I turn off the cache it works", "降级后就好了"
    if {"change", "success"} <= acts and acts.isdisjoint({"advice", "command", "failure"}):
        acts.add("own_fix")
    return acts


def _phrases_in(words: Words) -> Iterator[tuple[int, str]]:
    """The start and the act of each phrase, longest first and never overlapping."""
    acts, lengths = _phrase_index()
    free_from = 0
    for start, word in enumerate(words):
        if word in lengths and start >= free_from:
            for length in lengths[word]:
                if act := acts.get(words[start : start + length]):
                    yield start, act
                    free_from = start + length
                    break


@cache
def _phrase_index() -> tuple[dict[Words, str], dict[str, list[int]]]:
    """Each phrase's act, and for each word the lengths of the phrases that it opens, longest first."""
    listed: dict[str, str] = yaml.safe_load(files(__package__).joinpath("phrases.yaml").read_text(encoding="utf-8"))
    acts: dict[Words, str] = {(verb,): "effect" for verb in EFFECT_VERBS}
    for act, patterns in listed.items():
        for pattern in patterns.split(","):
            acts |= dict.fromkeys(_expand(pattern), act)
    lengths: dict[str, set[int]] = {}
    for phrase in acts:
        lengths.setdefault(phrase[0], set()).add(len(phrase))
    return acts, {word: sorted(found, reverse=True) for word, found in lengths.items()}


def _expand(pattern: str) -> Iterator[Words]:
    choices = [slot.replace("?", "/").split("/") for slot in pattern.split()]
    return (words_of(" ".join(choice)) for choice in product(*choices))
