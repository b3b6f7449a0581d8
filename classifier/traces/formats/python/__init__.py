"""Python: the interpreter and the tools that restyle its tracebacks."""
