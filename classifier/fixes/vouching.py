"""Whether a stranger's words may be repeated. "Download this fix" is common spam, and the bot must not vouch for it."""

import re

_PROGRAMS = (
    r"pip[3x]?|uvx?|conda|mamba|poetry|npm|npx|yarn|pnpm|bunx?|cargo|gem|go|composer|apt(?:-get)?|yum|dnf|apk|brew|choco"
    r"|winget|snap|nuget|dotnet|docker|helm|git|gh|python[\d.]*|node|deno|ruby|perl|php|java|make|bash|sh|zsh|cmd"
)
# "pip install x", "npx x", "curl ...", "... | sh", "./setup.bin", "python -m x", "$(...)"
_COMMAND = re.compile(
    rf"(?i)\b(?:{_PROGRAMS})(?: -{{1,2}}[\w-]+)* "
    r"(?:install|add|i|get|require|clone|pull|apply|run|exec|dlx|tool|-[cme])\b"
    r"|\b(?:curl|wget|sudo|npx|uvx|bunx|iwr|irm|iex|powershell|pwsh|certutil|chmod|rm -\w+|eval|invoke-\w+) \S"
    r"|\| ?(?:ba|z)?sh\b|\$\(|(?<!\S)\./\w|\w\.(?:exe|msi|dmg|pkg|apk|bat|ps1|sh|whl|zip|rar|7z|tgz)\b"
)
# "https://x.example", "www.x.example", "x.example/fix", "x.com", "hxxp:", "x[.]example"
_ADDRESS = re.compile(
    r"(?i)://|\bwww\.|\w\.[a-z]{2,10}/|\w\.(?:com|net|org|io|dev|app|cn|ru|xyz|top|me|co|ly)\b|\[\.\]"
)
_TELLS_TO_FETCH = re.compile(r"(?i)\b(?:install|download|execut|clon)(?:e|ed|ing)?\b|下载|安装|执行|运行")
# A block of code, and a span of code that is more than a name, a value or a setting such as `workers = 2`
_CODE = re.compile(r"```|~~~|^(?: {4}|\t| {0,3}[$>] )\S|<(?:pre|code)\b", re.M)
_SPAN = re.compile(r"`([^`]+)`")
_SETTING = re.compile(r"""-{0,2}[\w.]+(?:-\w+)*(?:\(\))?(?: ?(?:[=:<>]=?) ?["']?[\w.+-]*["']?)?""")
# "widgets==2.3", "widgets=2.3", "widgets@2.3"
_PINNED = re.compile(r"(?<![\w-])([A-Za-z][\w-]{1,60}+) ?(?:[=~>]=|[=@]) ?v?\d+\.\d")


def is_plain_advice(text: str, report: str) -> bool:
    """It holds nothing to run, install or download. A version of a package that the `report` names is none."""
    return not (
        holds_command(text)
        or _CODE.search(text)
        or _TELLS_TO_FETCH.search(text)
        or not all(map(_SETTING.fullmatch, _SPAN.findall(text)))
        or any(name.lower() not in report.lower() for name in _PINNED.findall(text))
    )


def harmless_title(title: str) -> str:
    """Without its addresses, and empty if it spells out a command."""
    kept = " ".join("…" if _ADDRESS.search(word) else word for word in title.split())
    return "" if holds_command(kept) or _COMMAND.search(title) else kept


def holds_command(text: str) -> bool:
    """Whether it spells out a command or an address."""
    bare = re.sub(r"[`*\\\u200b-\u200f\u2060\ufeff]", "", " ".join(text.split()))
    return bool(_COMMAND.search(bare) or _ADDRESS.search(bare))
