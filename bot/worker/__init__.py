"""Stores webhooks, and runs the jobs that apply them."""
