"""Fakes and harnesses that the tests share."""
