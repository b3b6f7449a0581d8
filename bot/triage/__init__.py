"""Asks the live models about an issue, and gathers what the decision needs from the store."""
