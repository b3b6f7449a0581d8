"""Talking to forges. `interface` is what each must offer, and `kinds` lists those that do."""
