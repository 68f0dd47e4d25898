"""Failures that a person can act on. Each message names the cause and what to do."""

import logging
import traceback


class TranslatorError(Exception):
    """The base of every expected failure; its text is fit to show as it is."""


class InputError(TranslatorError):
    """A text, file, option or setting cannot be used."""


class UnknownLanguageError(InputError):
    """A code or name stands for no language."""


class NotFoundError(InputError):
    """There is no such study, link or rater."""


class NoRouteError(TranslatorError):
    """No model, alone or through a bridge, serves the pair."""


class DownloadError(TranslatorError):
    """The hub did not deliver a model."""


class DownloadNeededError(DownloadError):
    """A model is not on the disk, and the request allows no download."""


class RefusedError(DownloadError):
    """The hub answered that it lacks the model, or does not give it. A time-out or an overload is no refusal."""


class NotOnHubError(RefusedError):
    """The hub has no such model."""


class BusyError(TranslatorError):
    """The server has all the work that it takes on."""


class TooFastError(BusyError):
    """A rate limit was reached."""

    def __init__(self, message: str, seconds: int = 60) -> None:
        super().__init__(message)
        self.seconds = seconds  # Until it is worth trying again.


class StorageError(TranslatorError):
    """A disk or a database cannot be read or written."""


class DiskFullError(StorageError):
    """Nothing can be written, but what is stored can still be read."""


class ModelError(TranslatorError):
    """A model's files are damaged, or it cannot be run."""


class UnsuitableModelError(ModelError):
    """A model is intact but cannot serve this step, so the next one may."""


def as_translator_error(error: Exception) -> TranslatorError:
    """Any other exception is a fault of ours. Its place is logged, but not its message, which could quote the text."""
    if isinstance(error, TranslatorError):
        return error
    name = type(error).__name__
    logging.getLogger(__name__).error("%s in\n%s", name, "".join(traceback.format_tb(error.__traceback__)))
    return TranslatorError(f"The translator met a fault of its own ({name}). Please report it, with the log.")
