"""Trains Match² and exports the bundles that the Go side serves."""

import os

# Both libraries report home unless told otherwise before they load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
