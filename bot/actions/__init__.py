"""The action log: what a decision adds to it, and a handler for each kind of action."""
