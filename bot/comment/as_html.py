"""Shows the bot's comment on a page, where raw HTML stays text."""

import re

from markdown_it import MarkdownIt
from markupsafe import Markup

# <sub>Automated by dejabug.</sub>, as the last line
FOOTER = re.compile(r"\n<sub>([^\n]*)</sub>\Z")


def comment_as_html(comment: str, renderer: MarkdownIt) -> Markup:
    footer = FOOTER.search(comment)
    small_print = f"<p><small>{renderer.renderInline(footer[1])}</small></p>" if footer else ""
    return Markup(renderer.render(FOOTER.sub("", comment)) + small_print)
