"""The project's FAQ, troubleshooting pages and release notes: `sections` splits them, and `search` finds an error."""

from classifier.docs.search import Docs, with_docs

__all__ = ["Docs", "with_docs"]
