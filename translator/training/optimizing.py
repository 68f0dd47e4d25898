"""The optimizers, their schedule, and what makes a step quick on a CPU."""

from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from translator.training.architecture import Network
from translator.training.config import Bert, Config, Training

_DECAY_SHARE = 0.7


def make_optimizers(network: Network, config: Config) -> list[torch.optim.Optimizer]:
    """Muon is for the layers' matrices alone. Only those decay, so the pad row stays where it is."""
    rate, decay = config.learning_rate, config.training.weight_decay
    embeddings = {id(layer.weight) for layer in network.modules() if isinstance(layer, torch.nn.Embedding)}
    embeddings.add(id(network.output_layer()[0]))
    learning = [parameter for parameter in network.parameters() if parameter.requires_grad]
    groups: list[dict[str, Any]] = []
    if isinstance(config.model, Bert) and config.model.encoder:
        pretrained = set(map(id, network.model.encoder.parameters()))
        groups.append(
            {"params": [p for p in learning if id(p) in pretrained], "lr": config.model.encoder_learning_rate}
        )
        learning = [p for p in learning if id(p) not in pretrained]
    matrices = [p for p in learning if p.ndim == 2 and id(p) not in embeddings]
    groups.append({"params": [p for p in learning if p.ndim != 2 or id(p) in embeddings]})
    optimizers: list[torch.optim.Optimizer] = []
    if config.optimizer == "muon":
        optimizers.append(torch.optim.Muon(matrices, rate, decay, adjust_lr_fn="match_rms_adamw"))
    else:
        groups.append({"params": matrices, "weight_decay": decay})
    optimizers.append(torch.optim.AdamW(groups, rate, betas=(0.9, 0.98), weight_decay=0, fused=True))
    for group in (group for optimizer in optimizers for group in optimizer.param_groups):
        group["peak_lr"] = group["lr"]
    return optimizers


def rate_factor(step: int, training: Training) -> float:
    """Up during the warm-up, level, then straight down over the last 70% of the steps. The first step is 1."""
    warmup = min(training.warmup_steps, training.steps // 4)
    return min(1, step / (warmup + 1), (training.steps + 1 - step) / (_DECAY_SHARE * training.steps))


def uses_bfloat16(training: Training) -> bool:
    """Where a processor lacks it, emulating it is several times slower than float32."""
    if training.precision != "auto":
        return training.precision == "bfloat16"
    if torch.cuda.is_available():
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


class QuickDropout(TorchFunctionMode):
    """On a CPU, torch draws a random number for each value, which takes a tenth of a step. This draws one for four."""

    def __torch_function__(self, function: Any, _: Any, arguments: Any = (), options: Any = None) -> Any:
        options = options or {}
        if function is not torch.nn.functional.dropout or not (
            arguments[0].is_cpu and options["training"] and options["p"]
        ):
            return function(*arguments, **options)
        values, share = arguments[0], options["p"]
        draws = torch.empty(values.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None).view(torch.int16)
        kept = draws[: values.numel()].view(values.shape) >= round(share * 2**16) - 2**15
        return values * kept.view(torch.uint8).to(values.dtype).div_(1 - share)


class WithoutBfloat16(TorchFunctionMode):
    """torch's Muon always works in bfloat16, which a processor without it emulates very slowly."""

    def __torch_function__(self, function: Any, _: Any, arguments: Any = (), options: Any = None) -> Any:
        return arguments[0].clone() if function is torch.Tensor.bfloat16 else function(*arguments, **options or {})
