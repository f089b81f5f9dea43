"""The encoder: one pass over each text gives its word and sentence vectors. Internal."""

import os

# ONNX Runtime reports its use over the network, unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
