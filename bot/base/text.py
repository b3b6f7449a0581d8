"""Small pieces of output that the terminal, the pages and the comment share."""


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def web_address(url: str | None) -> str | None:
    """An imported file may give an issue any address, `javascript:` included."""
    return url if url and url.startswith(("https://", "http://")) else None
