"""Takes secrets and home-folder names out of text before the bot repeats it.

Secret scanners are made for source files, and miss most of what people type into an issue. So the rules are our own.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

HIDDEN = "[hidden]"

# password        DB_PASS        smtp_pass        api-key        but not $PWD, BYPASS, first_pass or "PASS: TestOpen"
_SECRET_NAME = (
    r"(?P<name>passw(?:or)?d|passphrase|(?<![${`])pwd|secret|token|密码|密钥|令牌"
    r"|(?:api|access|account|app|auth|encryption|licen[cs]e|master|private|secret|signing)[_-]?key"
    r"|(?-i:_PASS|(?<![A-Z])PASS(?==)|PGPASS|_PW)"
    r"|(?:admin|auth|db|ftp|key|mail|proxy|redis|root|smtp|sql|store|user)[_.-]?(?:pass|pw))"
)
# "two words"        'abc'        `abc`        a&b;c        but only "abc" of abc&page=2 and of f(key=abc, n=1)
# A call ends at its bracket, so that its arguments are read too.
_VALUE = (
    r"""(?P<quote>\\?["']|`)?(?P<secret>(?(quote)(?:[^\s"'`\\][^\n"'`]{0,200}?(?=(?P=quote))|[^\s"'`]++)"""
    r"""|(?:[a-z_][\w.]{0,60}+\(|(?:[^\s"'`&,;)，。；]|[&,;)](?![\s&,;).`]|\Z|[\w ]{1,30}=))++)))"""
)
# None        $TOKEN        <your token>        {{ key }}        YOUR_KEY        ****        hf_token
PLACEHOLDER = re.compile(
    r"your|xxx|&lt;|[$<{%\[=)\\]|(?:none|null|true|false|[*.…]+|(?:[a-z]{1,20}_){0,3}token)\Z", re.I
)
# logits[0]        get_token(        args.token        password        db_password
EXPRESSION = re.compile(
    r"[a-z_][\w.]{0,60}(?:\[[\w:, +-]{0,40}(?:\].*)?|\()|(?-i:[a-z_]{1,40}\.[a-z_.]{1,60})"
    r"|(?:[a-z]{1,20}_){0,3}(?:passw(?:or)?d|pwd|secret|key)",
    re.I,
)
# The tokens of a tokenizer, a parser or a pager
HARMLESS_TOKEN = re.compile(
    r"(?<![a-z])(?:pad|[be]os|unk|sep|cls|mask|max|num|new|next|prev|last|first|start|stop|end|special)_?\Z", re.I
)
LOOKS_GENERATED = re.compile(r"\S{0,40}[\d_!@#]")
LINE_END = re.compile(r"[ \t]{0,20}$", re.M)
# Pass --password to log in.
PROSE_AFTER_FLAG = re.compile(
    r"-.*|(?:and|arg(?:ument)?|as|does|flag|for|if|in|instead|is|on|option|or|parameter|to|was|when|with)[.:]?|[^ -~].*"
)
# Where an absolute path starts. In https://example.org/home/faq and src/home/index.js, "home" is nobody's folder.
_PATH_START = r"(?:(?<![a-z0-9_./~@#}-])|(?<=//)|(?<=-[il])|(?<=\\n)|(?<=\.\.)(?=/home/|/Users/))"
_ADDRESS_CHARACTER = r'[^\s"`]'


def _is_literal(found: re.Match[str]) -> bool:
    """Whether the value is spelled out, and not a placeholder or code that computes it."""
    value = found["secret"]
    return not PLACEHOLDER.match(value) and not (EXPRESSION.fullmatch(value) and not found["quote"])


def _is_assigned_secret(found: re.Match[str]) -> bool:
    value, sign, text = found["secret"], found["sign"], found.string
    if not _is_literal(found):
        return False
    is_token, looks_generated = found["name"].lower() == "token", bool(LOOKS_GENERATED.match(value))
    if is_token and (len(value) < 4 or HARMLESS_TOKEN.search(text[max(0, found.start() - 10) : found.start()])):
        return False
    if "=" in sign:
        is_variable = is_token and sign != "=" and not found["quote"] and re.fullmatch(r"\d{1,6}|[a-z_]+\d?", value)
        return not is_variable
    if found["quote"] or "*" in sign or looks_generated or sign[-1] not in " \t":
        return True
    # After a colon, a plain word is prose or a type, unless it is all that a password's line holds.
    return (
        "pass" in found["name"].lower() and value not in ("str", "string") and bool(LINE_END.match(text, found.end()))
    )


def _is_secret_argument(found: re.Match[str]) -> bool:
    return _is_literal(found) and not PROSE_AFTER_FLAG.fullmatch(found["secret"])


def _follows(command: str) -> Callable[[re.Match[str]], bool]:
    """A short flag such as -p holds a password only for some commands."""
    earlier = re.compile(rf"\b(?:{command})\b(?:[^\n|;&]|\\\r?\n|&\w)*\Z")
    return lambda found: (
        _is_secret_argument(found) and bool(earlier.search(found.string, max(0, found.start() - 500), found.start()))
    )


def _is_not_placeholder(found: re.Match[str]) -> bool:
    """The password starts after the first colon. "%40" there is an escaped character, where "%s" is a placeholder."""
    user, _, password = found["secret"].partition(":")
    return not PLACEHOLDER.match(password or user) or bool(re.match(r"%[2-7][\dA-Fa-f]", password))


class Rule(NamedTuple):
    # Its group "secret" is what gets replaced.
    pattern: re.Pattern[str]
    applies: Callable[[re.Match[str]], bool]
    replacement: str


def _rule(pattern: str, applies: Callable[[re.Match[str]], bool] = bool, replacement: str = HIDDEN) -> Rule:
    return Rule(re.compile(pattern, re.I), applies, replacement)


RULES = [
    # A PEM or PGP private key, with its headers, however its lines are escaped. One that was cut ends with its code.
    _rule(
        r"(?P<secret>-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:(?!-----END )[^`])*+"
        r"(?:-----END [A-Z0-9 ]{0,40}-----)?)"
    ),
    # ghp_16C7e42F292c6912E7710c838347Ae178B4a        hf_aBcD1234aBcD1234aBcD        sk_live_aBcD1234aBcD1234
    _rule(
        r"(?<![a-z0-9])(?P<secret>(?:gh[pousr]_|github_pat_|gl(?:pat|rt|dt)-|hf_|sk-|xox[a-z]-|xapp-|pypi-|npm_|AIza"
        r"|dckr_pat_|GOCSPX-|ya29\.)(?=[\w-]{0,99}(?-i:[A-Z0-9]))[\w-]{20,}|(?:[sr]k_(?:live|test)|whsec)_\w{8,})"
    ),
    # AKIAIOSFODNN7EXAMPLE
    _rule(r"\b(?P<secret>(?-i:A[KS]IA[A-Z0-9]{16}))\b"),
    # A JSON Web Token
    _rule(r"(?<![\w-])(?P<secret>(?-i:eyJ)[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*)"),
    # A chat webhook, whose address is its key: https://hooks.slack.com/services/T01/B01/aBcD1234
    _rule(
        r"(?:hooks\.slack\.com/[a-z]{1,20}/|discord(?:app)?\.com/api/webhooks/|/open-apis/bot/v2/hook/"
        r"|/webhook/send\?key=|\.office\.com/webhookb2/|api\.telegram\.org/bot)(?P<secret>(?a:[\w/@:-]{8,}))"
    ),
    # Authorization: Bearer abc123...
    _rule(r"\b(?:bearer |authorization: {0,2}(?:token|basic) )(?P<secret>[\w.~+/=-]{16,})"),
    # https://user:p@ss/word@example.org        redis://:password@host        but not http://localhost:8080/@user
    _rule(
        r"://(?P<secret>[^\s/:\[\"`]{0,100}:(?!\d{1,5}[/?#,'])"
        rf"(?:{_ADDRESS_CHARACTER}{{1,200}}?(?=@[\w-]{{1,63}}+\.[\w.:-]{{1,100}}+(?![^\s/@]{{0,40}}@))"
        rf"|{_ADDRESS_CHARACTER}{{1,200}}))@",
        _is_not_placeholder,
    ),
    # https://TOKEN@example.org
    _rule(r"https?://(?P<secret>[^\s/:@?#\"`]{1,300}+:?)@", _is_not_placeholder),
    # password=hunter2        "api_key": "abc123"        **Password:** hunter2        'token' => 'abc123'
    _rule(
        rf"""{_SECRET_NAME}(?:\\?["']\]?|`)?"""
        rf"(?P<sign>(?:\*\*)?[ \t]{{0,8}}+(?:=>|:=|=|[:：](?!:))(?:\*\*(?!\*))?+[ \t]{{0,8}}+){_VALUE}",
        _is_assigned_secret,
    ),
    # --password hunter2        --hf-token "abc123"
    _rule(rf"(?<![\w-])--(?:(?:[a-z]{{1,20}}[_-]){{0,3}}{_SECRET_NAME}|pass) {{1,3}}{_VALUE}", _is_secret_argument),
    # curl -u user:hunter2        mysql -phunter2        docker login -p hunter2        redis-cli -a hunter2
    _rule(
        rf"(?<=\s)(?:-[a-z]{{0,4}}u ?|--(?:proxy-)?user[ =])(?=\S{{0,100}}:)(?!\S{{0,100}}:[$<]){_VALUE}",
        _follows("curl"),
    ),
    _rule(rf"(?<=\s)(?-i:-p){_VALUE}", _follows(r"mysql\w{0,10}|mariadb")),
    _rule(rf"(?<=\s)(?-i:-p) {_VALUE}", _follows(r"(?:docker|podman) login|sshpass(?= \Z)")),
    _rule(rf"(?<=\s)-a {_VALUE}", _follows("redis-cli")),
    # my password is hunter2
    _rule(r"passw(?:or)?d is {1,3}(?!\[)(?=\S{0,40}\d|\S{1,200}+\s{0,20}$)(?P<secret>[^\s`]{4,})"),
    # C:\Users\First Last\
    _rule(
        r"(?<![a-z])[a-z]:[\\/]{1,2}Users[\\/]{1,2}(?P<secret>[^\\/\n\"'`:*]{1,40}(?=[\\/])|[^\s\\/\"'`]+)",
        replacement="user",
    ),
    # /home/someone
    _rule(
        rf"{_PATH_START}(?:/[\w.-]{{1,40}}){{0,4}}?/(?-i:home|Users)/(?![$<{{]|linuxbrew/)(?P<secret>[^\s/\"'`:)]+)",
        replacement="user",
    ),
]


def redact(text: str) -> str:
    for rule in RULES:
        pieces, position = [], 0
        for start, end in _spans(rule, text):
            pieces += [text[position:start], rule.replacement]
            position = end
        text = "".join([*pieces, text[position:]])
    return text


def hidden_parts(text: str) -> list[str]:
    """Lists what `redact` would take out."""
    return [text[start:end] for rule in RULES for start, end in _spans(rule, text)]


def _spans(rule: Rule, text: str) -> list[tuple[int, int]]:
    matches = (found for found in rule.pattern.finditer(text) if rule.applies(found))
    return [(found.start("secret"), found.start("secret") + len(found["secret"].rstrip())) for found in matches]
