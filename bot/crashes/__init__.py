"""Groups issues by crash, and keeps the answers that maintainers pinned to each group."""
