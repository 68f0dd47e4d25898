from contextlib import nullcontext

import pytest
import torch
from torch.nn import functional

from translator.training.config import Training
from translator.training.loss import output_loss
from translator.training.optimizing import QuickDropout, WithoutBfloat16, rate_factor


@pytest.mark.parametrize(
    ("smoothing", "is_mixed", "tolerance"), [(0, False, 1e-5), (0.1, False, 1e-5), (0.1, True, 0.02)]
)
def test_the_loss_in_parts_is_torchs_cross_entropy(smoothing, is_mixed, tolerance):
    torch.manual_seed(0)
    inputs = [torch.randn(shape).mul(0.5).requires_grad_() for shape in ((150, 16), (9_000, 16), (9_000,))]
    labels = torch.randint(9_000, (150,))
    expected = functional.cross_entropy(functional.linear(*inputs), labels, label_smoothing=smoothing, reduction="sum")
    with torch.autocast("cpu", torch.bfloat16, is_mixed):
        found = output_loss(*inputs, labels, smoothing)
    assert found.item() == pytest.approx(expected.item(), rel=tolerance)
    for ours, theirs in zip(*(torch.autograd.grad(loss / 7, inputs) for loss in (found, expected)), strict=True):
        assert (ours - theirs).norm() < tolerance * theirs.norm()


def test_quick_dropout_drops_its_share_evenly_and_only_in_training():
    layer, ones = torch.nn.Dropout(0.3), torch.ones(50_001, 4)
    torch.manual_seed(0)
    with QuickDropout():
        dropped = layer(ones)
        assert torch.equal(layer.eval()(ones), ones)
    assert (dropped == 0).float().mean(0).tolist() == pytest.approx([0.3] * 4, abs=0.01)
    assert dropped.mean().item() == pytest.approx(1, abs=0.01)
    torch.manual_seed(0)
    assert not torch.equal(layer.train()(ones), dropped)


def test_muon_can_work_in_float32():
    def updated(mode):
        torch.manual_seed(0)
        weight = torch.nn.Parameter(torch.zeros(8, 8))
        weight.grad = torch.randn(8, 8)
        with mode:
            torch.optim.Muon([weight], lr=1, weight_decay=0).step()
        return weight.detach()

    usual, exact = updated(nullcontext()), updated(WithoutBfloat16())
    assert torch.equal(usual, usual.bfloat16().float())
    assert not torch.equal(exact, exact.bfloat16().float())
    assert (usual - exact).norm() < 0.1 * usual.norm()


def test_the_rate_rises_stays_and_falls():
    factors = [rate_factor(step, Training(steps=1_000, warmup_steps=99)) for step in (1, 50, 100, 300, 651, 1_000)]
    assert factors == pytest.approx([0.01, 0.5, 1, 1, 0.5, 1 / 700])
