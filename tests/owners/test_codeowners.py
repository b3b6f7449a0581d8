import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.answer import Answer
from classifier.owners import CodeOwners, likely_owner
from classifier.traces import read

RULES = """
*                     @everyone  # a note
/src/widgets/         @acme/core @lead
/src/widgets/io/      @reader someone@example.org
/src/widgets/io/vendored/
/src/widgets/ui/*     @designer
[Docs] @writer
*.md
"""
INSTALLED = "/home/me/widgets/.venv/lib/python3.12/site-packages"


def owner_of(*files, rules=RULES, repo="hub:acme/widgets", labels=(), by_label=None):
    frames = "".join(f'  File "{file}", line 3, in run\n    go()\n' for file in files)
    found = Answer(read(f"Traceback (most recent call last):\n{frames}KeyError: 'size'"))
    owner = likely_owner(repo, found, labels, CodeOwners(rules), by_label or {})
    return owner and owner.names


@pytest.mark.parametrize(
    ("files", "owners"),
    [
        ([f"{INSTALLED}/widgets/io/csv.py"], ("reader",)),
        ([r"C:\Python312\Lib\site-packages\widgets\io\csv.py"], ("reader",)),
        (["/code/widgets/src/widgets/io/csv.py"], ("reader",)),
        ([f"{INSTALLED}/widgets/core.py", f"{INSTALLED}/pandas/io/parsers.py"], ("acme/core", "lead")),
        ([f"{INSTALLED}/widgets/ui/button.py"], ("designer",)),
        ([f"{INSTALLED}/widgets/ui/themes/dark.py"], ("acme/core", "lead")),
        ([f"{INSTALLED}/widgets/io/vendored/six.py"], None),
        ([f"{INSTALLED}/pandas/io/parsers.py"], None),
    ],
)
def test_the_projects_innermost_file_decides(files, owners):
    assert owner_of(*files) == owners


def test_a_package_may_have_another_name_than_its_repository():
    assert owner_of(f"{INSTALLED}/widgets/io/csv.py", repo="hub:acme/toolkit") == ("reader",)


def test_a_label_goes_before_a_rule_for_everything_and_after_any_other():
    mapped = {"labels": ["area:io"], "by_label": {"area:*": ["@mapped"]}}
    assert owner_of(f"{INSTALLED}/widgets/io/csv.py", **mapped) == ("reader",)
    assert owner_of(f"{INSTALLED}/widgets/io/csv.py", rules="* @everyone", **mapped) == ("mapped",)
    assert owner_of(f"{INSTALLED}/widgets/io/csv.py", rules="* @everyone") == ("everyone",)


def test_a_section_lends_its_owners_and_gitea_has_regular_expressions():
    assert CodeOwners(RULES).rule_for("guide.md", ()).owners == ("writer",)
    assert CodeOwners(r"pkg/.*\.go @gopher", is_regex=True).rule_for("/go/src/pkg/a/b.go", ()).owners == ("gopher",)


@given(st.text("ab/*[]^!\\ @#.(\n", max_size=40), st.text("ab/\\.", max_size=12), st.booleans())
def test_any_file_is_read_and_gives_only_owners_that_it_names(text, path, is_regex):
    rule = CodeOwners(text, is_regex=is_regex).rule_for(path, {"a"})
    assert all(f"@{name}" in text for name in (rule.owners if rule else ()))
