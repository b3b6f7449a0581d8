"""C and C++: frameworks that print their own stack, and debuggers."""
