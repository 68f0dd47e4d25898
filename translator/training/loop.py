"""The training loop: the same for every model, on a CPU, a GPU or several machines."""

import json
import math
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, nullcontext
from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from accelerate.utils import InitProcessGroupKwargs
from torch.utils.tensorboard import SummaryWriter
from transformers.utils import logging

from translator import allocator
from translator.errors import InputError, ModelError
from translator.models.checkpoint import TRAINING_RECORD
from translator.progress import Report, silent
from translator.settings import Settings
from translator.training import optimizing, preparation
from translator.training.architecture import as_tensors
from translator.training.config import Config
from translator.training.examples import EncodedExamples
from translator.training.export import best_of, export_model, export_record
from translator.training.run_folder import RunFolder, replace_durably
from translator.training.sampling import Position, Sampler, probabilities, weighted
from translator.training.validation import Validation, validate

_REPORT_STEPS = 10
_PATIENCE = timedelta(days=2)  # Of the other processes, while the first prepares a large corpus.


@dataclass(frozen=True)
class Pace:
    step: int
    steps: int
    loss: float
    tokens_a_second: float
    seconds_left: float


@dataclass(frozen=True)
class Watcher:
    progress: Report = silent
    pace: Callable[[Pace], None] = lambda _: None
    say: Callable[[str], None] = lambda _: None


def train(config: Config, settings: Settings, watcher: Watcher) -> dict[str, Any] | None:
    """Starts the run or resumes it, and returns its record; None in every process but the first."""
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    torch.backends.cuda.enable_cudnn_sdp(False)  # It plans anew for each shape, and nearly every batch has its own.
    run = RunFolder(config)
    accelerator = Accelerator(
        cpu=not torch.cuda.is_available(),
        mixed_precision="no",  # training.precision decides that.
        kwargs_handlers=[InitProcessGroupKwargs(timeout=_PATIENCE)],
    )
    with ExitStack() as held:
        if accelerator.is_main_process:
            run.check()
            if not run.prepared.exists():
                preparation.check(config, settings)
            held.enter_context(run.locked())
            if not run.prepared.exists():
                preparation.prepare(config, settings, run, watcher.progress)
        accelerator.wait_for_everyone()
        if not run.prepared.exists():
            raise InputError(f"output: every machine must see the same {run.path}.")
        record = _Trainer(config, run, accelerator, watcher if accelerator.is_main_process else Watcher()).finish()
    accelerator.end_training()
    return record


class _Trainer:
    def __init__(self, config: Config, run: RunFolder, accelerator: Accelerator, watcher: Watcher) -> None:
        self._config, self._run, self._accelerator, self._watcher = config, run, accelerator, watcher
        data, training = config.data, config.training
        self._prepared = preparation.read_prepared(run)
        self._vocabulary = preparation.open_vocabulary(run.first_model)
        examples = EncodedExamples(run.data, self._prepared.sizes, self._vocabulary)
        shares = probabilities(examples.sizes, data.temperature, data.sample_by)
        shares = weighted(dict(zip(examples.sizes, shares, strict=True)), data.weights)
        self._sampler = Sampler(
            examples, shares, training.batch_tokens, config.seed, joined=data.joined, longest=data.max_pieces
        )

        attention = "eager" if accelerator.device.type == "cpu" else "sdpa"  # The quicker on each, for sentences.
        self._network = preparation.open_network(run.first_model, training.dropout, attention).train()
        self._parallel = accelerator.prepare(self._network)
        self._optimizers = optimizing.make_optimizers(self._network, config)
        is_mixed = optimizing.uses_bfloat16(training)
        self._autocast = torch.autocast(accelerator.device.type, torch.bfloat16, is_mixed)
        self._update_precision = nullcontext if is_mixed else optimizing.WithoutBfloat16
        self._step, self._tokens = 0, 0
        self._history: list[Validation] = []
        if run.checkpoint.exists():
            self._resume()
        else:
            pairs = f"{sum(examples.sizes.values()):,} examples in {len(examples.sizes)} direction(s)"
            for note in (*self._prepared.notes, f"Training on {pairs}."):
                watcher.say(note)
            if config.model.type == "fine-tune" and accelerator.is_main_process:
                self._history.append(self._validate())
                watcher.say(
                    f"The base model: validation loss {self._history[0].loss:.3f}, chrF {self._history[0].chrf:.1f}."
                )

    def finish(self) -> dict[str, Any] | None:
        allocator.keep_freed_memory()
        if not self._accelerator.is_main_process:
            for _ in self._stretches():
                pass
            return None
        # Points that a killed run wrote past its checkpoint are hidden.
        with SummaryWriter(self._run.work / "tensorboard", purge_step=self._step + 1) as curves:
            for pace in self._stretches():
                self._watcher.pace(pace)
                rate = self._config.learning_rate * optimizing.rate_factor(pace.step, self._config.training)
                curves.add_scalar("training/loss", pace.loss, pace.step)
                curves.add_scalar("training/tokens_a_second", pace.tokens_a_second, pace.step)
                curves.add_scalar("training/learning_rate", rate, pace.step)
                if self._is_checkpoint_due():
                    self._checkpoint(curves)
        record: dict[str, Any] = json.loads((self._run.path / TRAINING_RECORD).read_bytes())
        return record

    def _is_checkpoint_due(self) -> bool:
        return self._step % self._config.training.checkpoint_steps == 0 or self._step == self._config.training.steps

    def _stretches(self) -> Iterator[Pace]:
        """Takes the remaining steps, pausing every few and for each checkpoint."""
        steps = self._config.training.steps
        started, first_step, first_tokens = time.monotonic(), self._step, self._tokens
        while self._step < steps:
            tokens_before, loss = self._tokens, self._take_step()
            while self._step % _REPORT_STEPS and not self._is_checkpoint_due():
                loss += self._take_step()
            mean_loss = self._accelerator.reduce(loss, "sum").item() / (self._tokens - tokens_before)
            if not math.isfinite(mean_loss):
                raise ModelError(f"Training diverged by step {self._step}. Try a lower rate, in another output.")
            seconds = time.monotonic() - started
            left = seconds / (self._step - first_step) * (steps - self._step)
            yield Pace(self._step, steps, mean_loss, (self._tokens - first_tokens) / seconds, left)

    def _take_step(self) -> torch.Tensor:
        """Every process draws all the step's batches, so that they agree on the order and on the number of tokens."""
        accelerator, training = self._accelerator, self._config.training
        self._step += 1
        batches = [self._sampler.next_batch() for _ in range(accelerator.num_processes)]
        tokens = sum(len(target) for batch in batches for _, target in batch)
        self._tokens += tokens
        # Dropout then needs no saved state to resume.
        seed = np.random.SeedSequence([self._config.seed, self._step, accelerator.process_index]).generate_state(1)
        torch.manual_seed(int(seed[0]))
        tensors = as_tensors(batches[accelerator.process_index], self._vocabulary.source_pad, accelerator.device)
        with self._autocast, optimizing.QuickDropout():
            loss: torch.Tensor = self._parallel(tensors, training.label_smoothing)
        accelerator.backward(loss * accelerator.num_processes / tokens)  # The processes' gradients are averaged.
        self._network.adjust_gradients()
        accelerator.clip_grad_norm_(self._network.parameters(), 1.0)
        for optimizer in self._optimizers:
            for group in optimizer.param_groups:
                group["lr"] = group["peak_lr"] * optimizing.rate_factor(self._step, training)
            with self._update_precision():
                optimizer.step()
            optimizer.zero_grad()
        return loss.detach()

    def _validate(self) -> Validation:
        limits = self._config.training.batch_tokens, self._config.data.max_pieces
        with self._autocast:
            return validate(self._network, self._vocabulary, self._prepared.validation, self._step, *limits)

    def _checkpoint(self, curves: SummaryWriter) -> None:
        result = self._validate()
        self._history.append(result)
        is_best = best_of(self._history) is result
        if is_best:
            export_model(self._network, self._config, self._run)
        export_record(self._network, self._config, self._run, self._prepared, self._history, self._tokens)
        for name, value in {"loss": result.loss, "chrf": result.chrf}.items():
            curves.add_scalar(f"validation/{name}", value, self._step)
        curves.flush()
        state = {
            "step": self._step,
            "tokens": self._tokens,
            "history": list(map(asdict, self._history)),
            "position": asdict(self._sampler.position),
            "network": self._network.state_dict(),
            "optimizers": [optimizer.state_dict() for optimizer in self._optimizers],
        }
        draft = self._run.checkpoint.with_suffix(".partial")
        with draft.open("wb") as file:
            torch.save(state, file)
        replace_durably(draft, self._run.checkpoint)
        verdict = ", the best so far" * is_best
        self._watcher.say(
            f"Saved step {self._step:,}: validation loss {result.loss:.3f}, chrF {result.chrf:.1f}{verdict}."
        )

    def _resume(self) -> None:
        try:
            state = torch.load(self._run.checkpoint, "cpu", weights_only=True)
        except Exception:  # A damaged file surfaces as any exception of zip, pickle or torch.
            raise ModelError(f"{self._run.checkpoint} is damaged. Delete it to train from the start.") from None
        self._step, self._tokens = state["step"], state["tokens"]
        self._history = [Validation(**validation) for validation in state["history"]]
        self._sampler.go_to(Position(**state["position"]))
        self._network.load_state_dict(state["network"])
        for optimizer, saved in zip(self._optimizers, state["optimizers"], strict=True):
            optimizer.load_state_dict(saved)
        is_over = self._step >= self._config.training.steps
        self._watcher.say(
            f"Finished already, at step {self._step:,}." if is_over else f"Resuming from step {self._step:,}."
        )
