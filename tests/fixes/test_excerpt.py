import pytest

from classifier.fixes.threads.excerpt import MAX_LENGTH, excerpt_of
from classifier.fixes.workarounds import workaround_in

FIX = "Set `retries` to 3."


@pytest.mark.parametrize(
    "body",
    [
        f"Hi Ann,\n\n{FIX}\n\nRegards,\nBo",
        f"Hey @ann1! Thanks for the report. {FIX} Hope this helps!",
        f"@ann @bo {FIX}\n\ncc @team2",
        f"> It crashes\n> every time\n\n{FIX}",
        f"> It crashes\n{FIX}",
        f"{FIX}\r\n\r\nOn Mon, 6 May 2024 at 10:00, Ann <ann@example.com>\r\nwrote:\r\n\r\n> It crashes",
        f"{FIX}\n\n------------------ 原始邮件 ------------------\n发件人: Ann",
        f"你好，{FIX}",
    ],
)
def test_only_the_useful_part_is_kept(body):
    assert excerpt_of(body) == FIX


@pytest.mark.parametrize(
    "body",
    [
        "Run this:\n\n```sh\n> widgets reset\n\necho thanks\n```",
        "Run this:\n\n> widgets reset",
        "1. Stop it\n2. Run:\n   ```\n   widgets reset\n   ```",
        "Use this:\n\n    widgets reset",
        "High memory use comes from the cache.",
        "@ann is right about the cache.",
        "Thanks, it works after deleting the cache.",
    ],
)
def test_what_is_useful_is_left_alone(body):
    assert excerpt_of(body) == body


def test_an_unclosed_code_block_is_closed():
    assert excerpt_of("Run:\n\n```sh\nwidgets reset") == "Run:\n\n```sh\nwidgets reset\n```"


def test_a_long_code_block_stays_whole_with_its_introduction():
    body = "Use this patch:\n\n```python\n" + "retries += 1\n" * 200 + "```"
    assert excerpt_of(body) == body


def test_a_long_pasted_error_gives_way_to_the_fix():
    log = "```\nTraceback (most recent call last):\n" + '  File "a.py", line 1\n' * 100 + "```"
    assert excerpt_of(f"I saw this too.\n\n{log}\n\n{FIX}") == FIX


def test_long_prose_is_cut_at_a_sentence_and_keeps_the_fix():
    excerpt = excerpt_of("The weather was mild that day. " * 100 + f"The workaround is simple. {FIX}")
    assert len(excerpt) <= MAX_LENGTH
    assert excerpt.startswith("The ")
    assert excerpt.endswith(FIX)


@pytest.mark.parametrize(
    ("body", "quoted"),
    [
        ("Guards it.\n\n### Workaround\n\nSet `size=1`.\n\n### Checklist\n\n- [x] Tests", "Set `size=1`."),
        (
            "Until this is released, pin it:\n\n```\nw==1.0\n```\n\nFixes #7",
            "Until this is released, pin it:\n\n```\nw==1.0\n```",
        ),
        ("This is a workaround for a bug in the compiler.", ""),
        ("### Workaround\n\n<!-- If there is one -->\n\nN/A", ""),
    ],
)
def test_a_workaround_is_advice_to_users_and_not_the_change_itself(body, quoted):
    assert workaround_in(body) == quoted
