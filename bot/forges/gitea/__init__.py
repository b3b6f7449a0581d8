"""Gitea and Forgejo: shaped like GitHub, but paged, signed and permitted in their own way."""
