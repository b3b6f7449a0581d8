"""Trains, promotes and caches the models."""
