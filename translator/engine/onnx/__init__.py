"""The back end for the CPU: ONNX Runtime, on graphs that are built from a model's weights when it is loaded."""
