"""Writes models as ONNX graphs and bundles."""
