"""GitLab, and hosts that are built on it."""
