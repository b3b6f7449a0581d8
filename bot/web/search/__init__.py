"""Search over HTTP: a page for anyone who is about to file an issue, and JSON for scripts that hold a token."""
