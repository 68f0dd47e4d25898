"""The back end for the CPU: ONNX Runtime, on graphs that are built from a model's weights when it is loaded."""

import os

# Its builds report to Microsoft and keep a device id, unless this is set before they start.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
