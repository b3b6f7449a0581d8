"""Reads issues and says what they resemble. Pure: no web framework, database, network or clock."""
