"""Measures the figures of the model card, through match2 serve. `make quality` runs it."""
