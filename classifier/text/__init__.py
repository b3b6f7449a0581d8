"""Text as hashed terms: words in any script, character n-grams, and the kinds of line in a report."""
