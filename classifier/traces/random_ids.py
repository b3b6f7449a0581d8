"""Tell random identifiers and build hashes from names."""

import re

FEWEST_ID_PIECES = 5

# A mangled C++ symbol starts with _Z, and only looks random.
_CANDIDATE = re.compile(r"(?<![\w-])(?!_+Z)[A-Za-z0-9_-]{8,}+")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_VOWEL = re.compile("[aeiouyAEIOUY]")
_WORD = re.compile(r"[A-Za-z](?=[a-z]{0,2}[aeiouy])[a-z]{3}")
# req_8fK2mQx91LpZ   |   01HV3K8Q9ZJ4X7M2
_LONG_RUN = re.compile(r"[A-Za-z0-9]{12,}")
# An id that its place gives away: "[site] a1B2c3: ", "request id: ab12cd", or a pod's "-7d9f8b6c5-x2k4p"
_LABELLED = re.compile(
    r"""(?P<label> \[[a-z][\w:.]*+\]\ (?!(?:[A-Z]+[a-z]+\d*)+[A-Z]*:)(?=[\w-]++:\ )(?=[\w-][a-z_-]*+[A-Z\d])
                 | (?:\b|_)(?i:(?:request|session|trace|job|task|run)?[\ _-]?id)['"]?(?:[:=]\ ?|\ )['"]?
                   (?=[\w-]{6})(?=[A-Za-z_-]*+\d)
    )[\w-]++
    | (?<=\w-)(?:[b-df-hj-np-tv-z\d]{8,10}|[\da-f]{8,10})-[b-df-hj-np-tv-z\d]{5}\b""",
    re.VERBOSE,
)
# index-DkQwmZrT.js   |   main.3f9a2c.chunk.js; but not use-fetchData.js or crypto-sha256.js
_BUNDLE_HASH = re.compile(
    r"""[.~-](?: (?!(?:(?=.[a-z]*[aeiouy])[A-Za-z][a-z]{2,}+){1,2}\d{0,3}\.)
                 (?=[a-z_-]{0,7}[A-Z\d])[\w-]{8} | (?=[a-f]*+\d)[\da-f]{6,32}+ )
    (?=(?:\.(?:chunk|bundle|min|entry|async))?\.(?:[cm]?js|css|wasm)\b)""",
    re.VERBOSE | re.ASCII,
)


def mask_random_ids(message: str) -> str:
    message = _LABELLED.sub(r"\g<label><id>", without_bundle_hash(message))
    return _CANDIDATE.sub(lambda token: "<id>" if _is_random(token[0]) else token[0], message)


def without_bundle_hash(text: str) -> str:
    return _BUNDLE_HASH.sub("", text) if "js" in text or ".css" in text or ".wasm" in text else text


def _is_random(token: str) -> bool:
    """Whether the token changes between cases and digits every character or two. A name does so between words."""
    if sum(not _VOWEL.search(piece) for piece in _PIECE.findall(token)) <= 1:
        return False
    for run in _LONG_RUN.findall(token):
        pieces = _PIECE.findall(run)
        if (
            len(pieces) > FEWEST_ID_PIECES
            and len(run) < 2.5 * len(pieces)
            and len(_WORD.findall(run)) <= len(run) // 16
        ):
            return True
    changes = sum(len(_PIECE.findall(part)) - 1 for part in re.split("[_-]+", token) if part)
    is_mixed = not token.islower() and not token.isupper()
    return changes >= FEWEST_ID_PIECES - is_mixed - 1 and not _WORD.search(token) and (is_mixed or token.isalnum())
