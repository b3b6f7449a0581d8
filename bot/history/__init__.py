"""Getting a repository's past issues: from files, or from its forge."""
