import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bot.comment.quoting import block_quote, code, plain
from classifier.text.redaction import redact

FORGE = MarkdownIt("commonmark").enable(["table", "strikethrough"])
LIVE = re.compile(r"@\w|#\d|GH-\d|https?://\w|www\.\w")
PIECES = [
    *["@user", "@org/team", "#12", "o/r#12", "GH-12", "&#64;user", "&#35;12", "\\@user", "/close", "!", "@", "#", "12"],
    *["https://example.org/x", "www.example.org", "<https://example.org>", "[a](https://example.org)", "![i](x.png)"],
    *["[r]: https://example.org", "[r]", "<img src=x>", "<b>", "<!--", "-->", "<details>", "&lt;", "&#10;", "&#96;"],
    *[
        "`",
        "``",
        "```",
        "~~~",
        "\n",
        "\n\n",
        "\r",
        " ",
        "    ",
        "\t",
        "> ",
        "- ",
        "1. ",
        "*",
        "**",
        "_",
        "\\",
        "|",
        "word",
        "好",
    ],
]
MARKDOWN = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


def assert_inert(markdown):
    for token in FORGE.parse(markdown):
        assert token.type not in ("html_block", "heading_open", "table_open")
        children = token.children or []
        assert not {child.type for child in children} & {"link_open", "image", "html_inline"}
        for child in children:
            assert child.type != "text" or not LIVE.search(child.content)


@settings(max_examples=1500)
@given(MARKDOWN)
def test_a_quote_is_inert_and_stays_inside_its_block(text):
    quote = block_quote(text, trusted=False)

    assert_inert(f"{quote}\n\nAfter.")
    assert all(line.startswith(">") for line in quote.splitlines())


@settings(max_examples=1000)
@given(MARKDOWN)
def test_a_title_or_a_name_is_inert_and_one_line(text):
    line = f"See: {plain(text)} and {code(text)}."

    assert_inert(line)
    assert len(line.splitlines()) == 1


def test_a_fix_keeps_its_shape():
    fix = (
        "@user-1 do **this** (#12):\r\n\r\n1. Set `a_b`\r\n2. Run:\r\n   ```sh\r\n   x @y\r\n   ```\r\n\r\n![i](a.png)"
    )

    assert block_quote(fix, trusted=False) == (
        "> `@user-1` do **this** (`#12`):\n>\n> 1. Set `a_b`\n> 2. Run:\n>\n>    ```sh\n>    x @y\n>    ```"
    )


@pytest.mark.parametrize(
    ("text", "trusted", "quote"),
    [
        ("Get [the fix](https://example.org/f.zip)", False, "> Get the fix (`https://example.org/f.zip`)"),
        ("See [the guide](https://example.org/g)", True, "> See [the guide](https://example.org/g)"),
        ("See [this](https://example.org/o/r/pull/3)", True, "> See this (`https://example.org/o/r/pull/3`)"),
        ("| a | b |\n|---|---|\n| @c | 2 |", False, "> ```\n> a | b\n> @c | 2\n> ```"),
        ("/close", True, "> `/close`"),
        ("pip install <name>", False, "> pip install `<name>`"),
    ],
)
def test_links_and_commands(text, trusted, quote):
    assert block_quote(text, trusted=trusted) == quote


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("use " + "ghp_" + "A1" * 18, "use [hidden]"),
        ("export HF_TOKEN=abcd1234efgh", "export HF_TOKEN=[hidden]"),
        ('{"api_key": "abcdefgh"}', '{"api_key": "[hidden]"}'),
        ("$new_password='hunter2'", "$new_password='[hidden]'"),
        ("password: hunter2", "password: [hidden]"),
        ("密码：hunter2", "密码：[hidden]"),
        ("login --token abcd1234", "login --token [hidden]"),
        ("https://me:hunter2@example.org/x", "https://[hidden]@example.org/x"),
        ("Authorization: Bearer abcdefghijklmnop1234", "Authorization: Bearer [hidden]"),
        ("rm /home/user-17/.cache /Users/user-17", "rm /home/user/.cache /Users/user"),
        ("/mnt/c/Users/user-17/a /data/home/user-17", "/mnt/c/Users/user/a /data/home/user"),
        ("file:///home/user-17/a sqlite:////home/user-17/a", "file:///home/user/a sqlite:////home/user/a"),
        ("cc -I/home/user-17/include ../../home/user-17/a.c", "cc -I/home/user/include ../../home/user/a.c"),
        (r"PATH=/bin:/home/user-17/bin ok\n/home/user-17", r"PATH=/bin:/home/user/bin ok\n/home/user"),
        ("删除/home/user-17/.cache", "删除/home/user/.cache"),
        (r"C:\Users\Made Up\AppData", r"C:\Users\user\AppData"),
    ],
)
def test_secrets_and_home_folders_are_hidden(text, shown):
    assert redact(text) == shown


@pytest.mark.parametrize(
    "text",
    [
        "load(token=True)",
        "token=$HF_TOKEN",
        "password=os.environ['P']",
        "hf_hub_download_with_many_retries()",
        "bad token: expected a name",
        "pad_token=tokenizer.eos_token",
        "eos_token='endoftext', max_new_token=1024",
        "docker run -v $PWD:/work -v ${PWD}:/data image",
        "connect(password=password, token=hf_token)",
        "/home/$USER/bin:/home/linuxbrew/.linuxbrew/bin",
    ],
)
def test_advice_about_secrets_is_kept(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "https://example.org/home/faq",
        "https://example.org:8443/docs/#/home/install",
        "edit src/views/home/index.vue, ./app/Users/Model.php and ../pages/home/a.js",
        "import '@/home/store'",
    ],
)
def test_a_folder_named_home_in_a_link_or_a_project_is_kept(text):
    assert redact(text) == text
