"""What transformers itself makes of a model, with none of the engine's code."""

import torch
from transformers import GenerationConfig, LogitsProcessorList


def _log_probs(logits, writable):
    mask = torch.full_like(logits, -torch.inf)
    mask[..., writable] = 0
    return (logits + mask).log_softmax(-1)


def generate(model, tokenizer, search):
    """The beam, the best first."""
    ids, writable, given = tokenizer.target_vocabulary, tokenizer.writable(), len(search.opening)
    start, end = ids[tokenizer.start], ids[tokenizer.end]

    def allowed(written, scores):
        length, scores = written.shape[1], _log_probs(scores, writable)
        if length <= given:  # What `forced_bos_token_id` does.
            scores = torch.full_like(scores, -torch.inf).index_fill(1, torch.tensor(search.opening[length - 1]), 0)
        return scores.index_fill(1, torch.tensor(end), -torch.inf) if length == given + 1 else scores

    model.generation_config = GenerationConfig(
        num_beams=search.beam_size, num_return_sequences=search.beam_size, max_new_tokens=search.limit,
        decoder_start_token_id=start, eos_token_id=end, pad_token_id=end,
    )  # fmt: skip
    source = torch.tensor([search.source])
    rows = model.generate(source, attention_mask=source >= 0, logits_processor=LogitsProcessorList([allowed])).tolist()
    return [tuple(row[: row.index(end) + 1] if end in row else row) for row in (row[1 + given :] for row in rows)]


@torch.no_grad()
def read(model, tokenizer, source, opening, pieces):
    """The log-probability of each piece, and its attention by layer."""
    written = torch.tensor([[tokenizer.target_vocabulary[tokenizer.start], *opening, *pieces[:-1]]])
    output = model(input_ids=torch.tensor([source]), decoder_input_ids=written, output_attentions=True)
    log_probs = _log_probs(output.logits[0, len(opening) :], tokenizer.writable())
    attention = torch.cat(output.cross_attentions).mean(dim=1).transpose(0, 1)[len(opening) :]
    return log_probs[range(len(pieces)), list(pieces)].tolist(), attention.numpy()
