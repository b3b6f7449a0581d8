"""The function's name in a C++ or Rust symbol."""

import re

_PIECE = re.compile(r"\(anonymous namespace\)|operator ?(?:\(\)|[<>=!-]{1,3}|new|delete)|->|[<>{}( ]")
_NAMELESS = ("??", "(unknown)", "<unknown", "<signal handler", "(nil)", "0x", "[0x", "+")
_LONGEST_RETURN_TYPE_WORDS = 4


def function_name(symbol: str) -> str | None:
    """`void a::b<int, c>(int) const + 365` gives `void a::b<int, c>`, and `main (argc=1)` gives `main`."""
    symbol = symbol.strip()
    if symbol.startswith(_NAMELESS):
        return None
    depth = 0
    spaces: list[int] = []
    for piece in _PIECE.finditer(symbol):
        if piece[0] in ("<", "{"):
            depth += 1
        elif piece[0] in (">", "}"):
            depth = max(0, depth - 1)
        elif depth == 0 and piece[0] == " ":
            spaces.append(piece.start())
            if len(spaces) > _LONGEST_RETURN_TYPE_WORDS or symbol.startswith(("(", "+", "at "), piece.end()):
                break
        elif depth == 0 and piece[0] == "(":
            return symbol[: piece.start()] or None
    return (symbol[: spaces[0]] if spaces else symbol) or None
