import re

import pytest

from translator.models.attention import LAYERS_FILE, AligningLayers, find_layers, stored_layers
from translator.models.local import STARTER_FOLDER
from translator.routing.routes import Step
from translator.text.rounds import Pairing
from translator.translation.alignment import align

SOURCE, TRANSLATION = "I have seen the red house.", "Ich habe das rote Haus gesehen."


def sources_of(translator, model, pairing):
    step = Step(translator.models.card("starter"), "en", "de")
    (found,) = translator._shared.scheduler.finish([align(model, step, pairing)])
    if not found:
        return None
    looked_at = {}
    for word in re.finditer(r"\w+", pairing.translation):
        rows = [word.start() <= start and end <= word.end() for start, end in found.translation]
        place = found.source[found.weights[rows].sum(axis=0).argmax()][0]
        looked_at[word[0]] = next(w[0] for w in re.finditer(r"\w+|\S", pairing.source) if w.end() > place)
    return looked_at


def test_the_layers_found_at_conversion_follow_words_that_move_and_the_others_do_not(starter, load_converted):
    model = load_converted(STARTER_FOLDER)
    right = {"rote": "red", "Haus": "house", "gesehen": "seen"}
    assert right.items() <= sources_of(starter, model, Pairing(SOURCE, TRANSLATION)).items()
    found = model.aligning_layers()
    model.aligning_layers = lambda: AligningLayers(writing=found.reading, reading=found.writing, writing_share=0.5)
    assert not right.items() <= sources_of(starter, model, Pairing(SOURCE, TRANSLATION)).items()


def test_a_model_stored_without_its_layers_finds_the_same(make_translator):
    translator = make_translator(model_source="starter")
    marked = translator.translate("I have seen the **red** house.", "de", "en").text
    (path,) = translator.settings.home.rglob(LAYERS_FILE)
    with translator._library.open(Step(translator.models.card("starter"), "en", "de")) as model:
        assert stored_layers(path.parent) == find_layers(model.backend, model.tokenizer)
    checkpoint = make_translator(model_source="starter", engine="transformers")
    assert checkpoint.translate("I have seen the **red** house.", "de", "en").text == marked


@pytest.mark.parametrize("pairing", [Pairing("word " * 600, "Wort"), Pairing("word", "Wort " * 600), Pairing(" ", "a")])
def test_texts_that_the_model_cannot_read_whole_have_no_alignment(starter, pairing):
    with starter._library.open(Step(starter.models.card("starter"), "en", "de")) as model:
        assert sources_of(starter, model, pairing) is None
