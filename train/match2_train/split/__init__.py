"""Split Match², whose work on a candidate can be cached: the model and its training."""
