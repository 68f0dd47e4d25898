"""The output layer and its cross-entropy in one step, a few rows at a time.

All logits at once would be the largest tensor of a run, and passing over it the slowest part on a CPU.
"""

from typing import Any

import torch

_LOGITS_AT_ONCE = {"cpu": 2**19}  # They stay in the cache. A GPU prefers many more.


def output_loss(
    hidden: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor, labels: torch.Tensor, smoothing: float
) -> torch.Tensor:
    """The sum of `cross_entropy(linear(hidden, weight, bias), labels, label_smoothing=smoothing)`."""
    loss: torch.Tensor = _OutputLoss.apply(hidden, weight, bias, labels, smoothing)  # type: ignore[no-untyped-call]
    return loss


class _OutputLoss(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any,
        hidden: torch.Tensor,
        weight: torch.Tensor,
        bias: torch.Tensor,
        labels: torch.Tensor,
        smoothing: float,
    ) -> torch.Tensor:
        device = hidden.device.type
        kind = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else hidden.dtype
        inputs, matrix, offsets = hidden.to(kind), weight.to(kind), bias.to(kind)
        rows = max(64, _LOGITS_AT_ONCE.get(device, 2**26) // len(weight))
        slopes = inputs.new_empty(len(inputs), len(weight))
        right_logits, right_shares = (hidden.new_empty(len(inputs), 1, dtype=torch.float32) for _ in range(2))
        with torch.autocast(device, enabled=False):
            for start in range(0, len(inputs), rows):
                part = slice(start, start + rows)
                logits, right = torch.nn.functional.linear(inputs[part], matrix, offsets), labels[part, None]
                shares = torch.softmax(logits, 1, out=slopes[part])
                right_logits[part], right_shares[part] = logits.gather(1, right), shares.gather(1, right)
                shares.sub_(smoothing / len(weight))
            right_slopes = right_shares[:, 0] - (1 - smoothing) - smoothing / len(weight)
            slopes[torch.arange(len(labels), device=labels.device), labels] = right_slopes.to(kind)
            # Smoothing adds how far the right logit is above the mean one, and that mean needs no pass over them.
            lead = right_logits.sum() - (hidden.float() @ weight.mean(0) + bias.mean()).sum()
        context.save_for_backward(slopes, inputs, matrix)
        return smoothing * lead - right_shares.clamp(min=torch.finfo(kind).tiny).log().sum()

    @staticmethod
    def backward(context: Any, scale: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        slopes, inputs, matrix = context.saved_tensors
        of_bias = slopes.sum(0).float() * scale if context.needs_input_grad[2] else None
        return (slopes @ matrix).float() * scale, (slopes.T @ inputs).float() * scale, of_bias, None, None
