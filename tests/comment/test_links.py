import pytest
from hypothesis import given
from markdown_it import MarkdownIt

from bot.comment.quoting import block_quote, plain, quote_answer
from tests.comment.test_quoting import LIVE, MARKDOWN


def targets(markdown):
    inline = (child for token in MarkdownIt().parse(markdown) for child in token.children or [])
    return [child.attrs["href"] for child in inline if child.type == "link_open"]


@pytest.mark.parametrize(
    "address",
    [
        "https://例子.example/fix",
        "http://пример.example",
        "https://bücher.example/a",
        "www.例子.example/文档",
        "例子.example/fix",
    ],
)
def test_a_strangers_address_is_code_in_any_script(address):
    assert block_quote(f"Get {address}, then retry", trusted=False) == f"> Get `{address}`, then retry"
    assert plain(f"See {address}") == f"See `{address}`"


@pytest.mark.parametrize(
    ("answer", "target"),
    [
        ("See https://example.org/faq.", "https://example.org/faq"),
        ("见https://example.org/faq然后重试", "https://example.org/faq"),
        ("(See https://example.org/wiki/Fix_(new)).", "https://example.org/wiki/Fix_%28new%29"),
        ("See www.example.org", "https://www.example.org"),
        ("See <https://example.org/a>", "https://example.org/a"),
        ("See [it][1]\n\n[1]: https://example.org/a", "https://example.org/a"),
        ("Follow [this](https://example.org/o/r/issues/3)", "https://example.org/o/r/issues/3"),
        ("Follow https://github.com/o/r/pull/3", "https://redirect.github.com/o/r/pull/3"),
    ],
)
def test_a_maintainers_link_in_an_answer_stays_a_link(answer, target):
    assert targets(quote_answer(answer)) == [target]


@pytest.mark.parametrize("answer", ["[run](javascript:alert(1))", "https://me:pw@example.org", "`https://example.org`"])
def test_what_is_no_plain_web_link_does_not_become_one(answer):
    assert targets(quote_answer(answer)) == []


def test_an_answer_that_is_only_an_image_is_empty():
    assert quote_answer("![screenshot](https://example.org/a.png)") == ""


@given(MARKDOWN)
def test_an_answer_pings_no_one_and_embeds_nothing(text):
    for child in (child for token in MarkdownIt().parse(quote_answer(text)) for child in token.children or []):
        assert child.type not in ("image", "html_inline")
        assert child.type != "text" or not LIVE.search(child.content)
