"""Question sets, and the lists of candidates that are made of them."""
