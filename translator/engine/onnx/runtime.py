"""The one place that imports ONNX Runtime, which happens when the first model is loaded."""

import os

# Its builds report to Microsoft and keep a device id, unless this is set before they start.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime
from onnxruntime import InferenceSession, OrtValue

__all__ = ["InferenceSession", "OrtValue", "onnxruntime"]
