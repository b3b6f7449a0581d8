"""The report as one HTML file that loads nothing else."""

from functools import partial
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt

from bot.comment.as_html import comment_as_html
from bot.evaluation.charts import as_svg
from bot.evaluation.report import Report

MARKDOWN = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("strikethrough").disable("image")


def as_html(report: Report) -> str:
    loader = FileSystemLoader(Path(__file__).parent)
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    templates.filters |= {"svg": as_svg, "markdown": partial(comment_as_html, renderer=MARKDOWN)}
    return templates.get_template("page.html").render(report=report)
