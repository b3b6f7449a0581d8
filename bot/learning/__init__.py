"""Joins the classifier to the store: trains models, keeps them loaded and current, and asks them."""
