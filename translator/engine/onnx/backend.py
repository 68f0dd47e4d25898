"""A converted model, loaded."""

from pathlib import Path

from translator.engine.backend import Backend, Capacity, Decoder
from translator.engine.onnx.decoder import OnnxDecoder
from translator.engine.onnx.model import Model


class OnnxBackend(Backend):
    # Larger batches gain little, make others wait, and take more memory.
    capacity = Capacity(searching=1_280, scoring=96, encoding=160, takes_latecomers=True)

    def __init__(self, folder: Path, threads: int = 1) -> None:
        self._model = Model(folder, threads)
        architecture = self._model.architecture
        self.start, self.end, self.positions = architecture.start, architecture.end, architecture.positions

    def decoder(self) -> Decoder:
        return OnnxDecoder(self._model)
