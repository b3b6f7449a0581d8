import ast
from pathlib import Path

CLASSIFIER = Path(__file__).parents[1] / "classifier"
IMPURE = {"bot", "flask", "sqlalchemy", "requests", "github", "dbos", "socket", "sqlite3", "time", "pickle"}


def imported_packages(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield (node.module or "").partition(".")[0]


def test_the_classifier_is_pure():
    imported = {package for file in CLASSIFIER.rglob("*.py") for package in imported_packages(file)}

    assert "numpy" in imported
    assert not imported & IMPURE
