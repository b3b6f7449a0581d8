"""The stored form of the classifier's answer to an issue, and its public JSON."""
