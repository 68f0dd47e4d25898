"""Builds an ONNX graph a node at a time, over the tensors of a weights file."""

from collections.abc import Mapping
from itertools import count
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from translator.engine.onnx.runtime import onnxruntime
from translator.engine.onnx.weights import Weights

_OPSET, _IR_VERSION = 23, 10
_MICROSOFT = "com.microsoft"
_MICROSOFTS_OPERATORS = {"MatMulIntegerToFloat", "QuickGelu"}


class Graph:
    """A value is known by its name. Anything else that a node is given becomes a constant."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self._nodes: list[NodeProto] = []
        self._tensors: dict[str, TensorProto] = {}
        self._inputs: dict[str, int] = {}
        self._numbers = count()

    def input(self, name: str, dtype: type = np.float32) -> str:
        self._inputs[name] = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        return name

    def stored(self, name: str) -> str:
        at = self.weights[name]
        tensor = TensorProto(name=name, dims=at.shape, data_type=helper.np_dtype_to_tensor_dtype(at.dtype))
        tensor.data_location = TensorProto.EXTERNAL
        for key, value in {"location": self.weights.path.name, "offset": at.offset, "length": at.size}.items():
            tensor.external_data.add(key=key, value=str(value))
        self._tensors[name] = tensor
        return name

    def node(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        return self.node_with_outputs(1, operator, *inputs, **attributes)[0]

    def node_with_outputs(self, outputs: int, operator: str, *inputs: Any, **attributes: Any) -> list[str]:
        names = [f"{operator}:{next(self._numbers)}" for _ in range(outputs)]
        given = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        domain = _MICROSOFT if operator in _MICROSOFTS_OPERATORS else ""
        self._nodes.append(helper.make_node(operator, given, names, domain=domain, **attributes))
        return names

    def session(self, outputs: Mapping[str, str], threads: int) -> onnxruntime.InferenceSession:
        """`outputs` gives values their outward names."""
        outward = {value: name for name, value in outputs.items()}
        for node in self._nodes:
            for names in (node.input, node.output):
                names[:] = [outward.get(name, name) for name in names]
        graph = helper.make_graph(
            self._nodes,
            "translator",
            [helper.make_tensor_value_info(name, kind, None) for name, kind in self._inputs.items()],
            [helper.make_empty_tensor_value_info(name) for name in outputs],
            list(self._tensors.values()),
        )
        opsets = [helper.make_opsetid("", _OPSET), helper.make_opsetid(_MICROSOFT, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
        return onnxruntime.InferenceSession(model.SerializeToString(), self._options(threads), ["CPUExecutionProvider"])

    def _constant(self, value: Any) -> str:
        name = f"constant:{next(self._numbers)}"
        self._tensors[name] = numpy_helper.from_array(np.asarray(value), name)
        return name

    def _options(self, threads: int) -> onnxruntime.SessionOptions:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4  # Failures are raised.
        # The graphs are written as they should run. Some of the library's fusions are slower, or round differently.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.execution_order = onnxruntime.ExecutionOrder.PRIORITY_BASED  # As written, while values are in cache.
        options.enable_mem_pattern = False  # Shapes change with every step.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        folder = str(self.weights.path.parent)
        options.add_session_config_entry("session.model_external_initializers_file_folder_path", folder)
        return options
