"""Brings history into the store, from a forge or from files."""
