"""Every secret here is made up."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.comment.quoting import block_quote
from classifier.text.redaction import hidden_parts, redact

KEY = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC"


def armoured(kind, inside):
    return f"-----BEGIN {kind}-----{inside}-----END {kind}-----"


SECRETS = [
    ("redis://:pw@cache:6379/0", "redis://[hidden]@cache:6379/0"),
    ("git clone https://a1b2c3d4@example.org/o/r", "git clone https://[hidden]@example.org/o/r"),
    ("postgres://me:p@ss/w0rd@db/app", "postgres://[hidden]@db/app"),
    ("amqp://me:Zq://Qz@example.org/q", "amqp://[hidden]@example.org/q"),
    ("amqp://me:Zq:=Qz@example.org/q", "amqp://[hidden]@example.org/q"),
    ("postgres://me:%40sesame@db/app", "postgres://[hidden]@db/app"),
    ("redis://me:a@https://b@cache", "redis://[hidden]@cache"),
    (
        "amqp://a:b@one.example/q,amqp://c:d@two.example/q",
        "amqp://[hidden]@one.example/q,amqp://[hidden]@two.example/q",
    ),
    ("https://me@example.org:a/b@example.org/x", "https://[hidden]@example.org/x"),
    ("git+https://me:pw@example.org/o/r.git@main", "git+https://[hidden]@example.org/o/r.git@main"),
    ('{"pem": "' + armoured("PRIVATE KEY", rf"\n{KEY}\n{KEY}\n") + '", "id": 7}', '{"pem": "[hidden]", "id": 7}'),
    (
        armoured("RSA PRIVATE KEY", f"\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A\n\n{KEY}\n") + " ok",
        "[hidden] ok",
    ),
    (armoured("PGP PRIVATE KEY BLOCK", f"\nVersion: GnuPG v2.2 (GNU/Linux)\n\n{KEY}\n=aB1c\n"), "[hidden]"),
    (f"```\n-----BEGIN OPENSSH PRIVATE KEY-----\n{KEY}\n```\nThen retry.", "```\n[hidden]\n```\nThen retry."),
    ("tool --password x --verbose", "tool --password [hidden] --verbose"),
    ('tool --db-password "two words"', 'tool --db-password "[hidden]"'),
    ("curl -u a:b https://example.org", "curl -u [hidden] https://example.org"),
    ("curl https://example.org \\\n  --user 'a:b c'", "curl https://example.org \\\n  --user '[hidden]'"),
    ("mysql -u root -popensesame app", "mysql -u root -p[hidden] app"),
    ("docker login -u me -p opensesame", "docker login -u me -p [hidden]"),
    ("sshpass -p opensesame ssh -p 22 host", "sshpass -p [hidden] ssh -p 22 host"),
    ("redis-cli -h cache -a opensesame", "redis-cli -h cache -a [hidden]"),
    ("DB_PASS=open&sesame;1 ./run", "DB_PASS=[hidden] ./run"),
    ("smtp_pass = opensesame", "smtp_pass = [hidden]"),
    ("password: opensesame\nport: 25", "password: [hidden]\nport: 25"),
    ("**Password:** x", "**Password:** [hidden]"),
    ("**API-Key**: `opensesame`", "**API-Key**: `[hidden]`"),
    ("os.environ['HF_TOKEN'] = 'opensesame'", "os.environ['HF_TOKEN'] = '[hidden]'"),
    (r"{\"password\": \"opensesame\"}", r"{\"password\": \"[hidden]\"}"),
    ("connect(password=opensesame, port=1)", "connect(password=[hidden], port=1)"),
    ("https://example.org/?token=opensesame&page=2", "https://example.org/?token=[hidden]&page=2"),
    ("token = login(password='opensesame')", "token = login(password='[hidden]')"),
    ("token = 9f8e7d6c5b4a", "token = [hidden]"),
    ("use sk_" + "live_" + "aB3" * 8, "use [hidden]"),
    ("https://hooks.slack.com/services/" + "T01/B01/" + "aB3" * 8, "https://hooks.slack.com/services/[hidden]"),
    ("https://discord.com/api/webhooks/" + "1234/" + "aB3" * 8, "https://discord.com/api/webhooks/[hidden]"),
]


@pytest.mark.parametrize(("text", "shown"), SECRETS, ids=range(len(SECRETS)))
def test_a_secret_is_hidden_and_nothing_else(text, shown):
    assert redact(text) == shown
    assert redact(shown) == shown
    assert block_quote(text, trusted=False) == block_quote(shown, trusted=False)


@pytest.mark.parametrize(
    "text",
    [
        "next_token = logits[0]",
        "token = tokens[i + 1]",
        "token = outputs[:, -1].argmax()",
        "token = candidate",
        "token = 50256",
        "nextToken = page2",
        "if token == expected:",
        "password = config['db']",
        "password = getpass()",
        "def login(password: str, token: Optional[str] = None):",
        "Token::Ident",
        'archive.open(member, pwd=pwd); input("password: ")',
        "PATH=`pwd`:/bin",
        "--- PASS: TestOpen2 (0.01s)",
        "first_pass = warmup; BYPASS=1",
        "Pass --password to log in, or --token $TOKEN, or --password --stdin",
        "docker run -u 1000:1000 -p 80:80 image",
        "curl -u $USER:$TOKEN https://example.org",
        "mysql -u root -p app && mkdir -pv out",
        "http://localhost:8080/@team and https://example.org/pkg@1.2",
        "ssh://git@example.org/o/r and https://$TOKEN@example.org and postgres://me:${PW}@db",
        "postgres://%s:%s@db",
    ],
)
def test_ordinary_code_is_left_alone(text):
    assert redact(text) == text


@given(
    st.lists(st.sampled_from([*"abXY019/@:!+_-#?%=", "://", "https://"]), max_size=12)
    .map("".join)
    .map("Zq{}Qz".format),
    st.sampled_from(["amqp://me:{}@example.org/q", "DB_PASS={}", "run --password {} now", 'password="{} {}"']),
)
def test_no_part_of_any_password_is_left(password, form):
    text = form.replace("{}", password)

    assert "Zq" not in redact(text)
    assert "Qz" not in redact(text)
    assert any(password in part for part in hidden_parts(text))
