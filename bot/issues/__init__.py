"""Issues and comments as records, and how they are read from files and text."""
