"""A small task that a tiny model can learn, and not by heart: word-for-word sentences in three languages."""

import json
import random
from itertools import product

WORDS = {
    "en": (
        ("Tom", "Ann", "Father", "Nobody"),
        ("sees", "likes", "needs"),
        ("red", "green", "big", "old"),
        ("cats", "dogs", "trees", "apples", "books"),
    ),
    "de": (
        ("Tom", "Änne", "Vater", "Niemand"),
        ("sieht", "mag", "braucht"),
        ("rote", "grüne", "große", "alte"),
        ("Katzen", "Hunde", "Bäume", "Äpfel", "E-Books"),
    ),
    "fr": (
        ("Tom", "Anne", "Papa", "Personne"),
        ("voit", "aime", "veut"),
        ("rouges", "verts", "grands", "âgés"),
        ("chats", "chiens", "arbres", "pommes", "livres"),
    ),
}
ROWS = [
    {
        code: " ".join(slot[index] for slot, index in zip(slots, picks, strict=True)) + "."
        for code, slots in WORDS.items()
    }
    for picks in product(*(range(len(slot)) for slot in WORDS["en"]))
]
random.Random(0).shuffle(ROWS)
UNSEEN, SEEN = ROWS[:12], ROWS[12:]
TINY = {"vocabulary": 400, "width": 32, "heads": 2, "feed_forward": 64, "encoder_layers": 1, "decoder_layers": 1}


def write_config(folder, name="mine", *, model=None, data=None, **training):
    for other in ("de", "fr"):
        (folder / f"en-{other}.tsv").write_text(
            "".join(f"{row['en']}\t{row[other]}\n" for row in SEEN), encoding="utf-8"
        )
    usual = {
        "steps": 300,
        "batch_tokens": 400,
        "learning_rate": 0.01,
        "warmup_steps": 20,
        "dropout": 0,
        "precision": "float32",
    }
    config = {
        "output": f"models/{name}",
        "data": {"train": ["en-de.tsv", "en-fr.tsv"], **(data or {})},
        "model": model or {"type": "marian", **TINY},
        "training": {**usual, **training},
    }
    (folder / f"{name}.json").write_text(json.dumps(config))
    return folder / f"{name}.json"
