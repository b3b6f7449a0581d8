"""Finds the earlier reports of a problem, and judges how sure each match is."""
