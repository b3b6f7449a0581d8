"""Reads the text of the logs and screenshots that reporters attach."""
