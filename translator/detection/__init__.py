"""Text to its language, with a calibrated confidence."""

from translator.detection.detector import Detector

__all__ = ["Detector"]
