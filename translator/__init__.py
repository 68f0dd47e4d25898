"""Side-by-Side Translator: the direct translation beside the one bridged through English."""

from translator.errors import TranslatorError
from translator.service import Translator
from translator.settings import Settings

__version__ = "0.2.0"
__all__ = ["Settings", "Translator", "TranslatorError"]
