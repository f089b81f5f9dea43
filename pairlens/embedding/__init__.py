"""The encoder: one pass over each text gives its word and sentence vectors. Internal."""

import os

# These libraries report their use over the network, unless this is set before they are imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
