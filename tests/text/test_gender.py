import pytest

from translator.text.gender import contrast_in_gender, gender_in, loses_feminine

PAIRS = [
    ("cs", "Byla jsem doma.", "Byl jsem doma."),
    ("de", "Ich bin Lehrerin.", "Ich bin Lehrer."),
    ("de", "Du bist meine beste Freundin.", "Du bist mein bester Freund."),
    ("en", "She is late.", "He is late."),
    ("es", "Estoy cansada.", "Estoy cansado."),
    ("fr", "Tu es ma meilleure amie.", "Vous êtes mon meilleur ami."),
    ("fr", "Je suis très fatiguée.", "Je suis très fatigué."),
    ("fr", "La professeur est gentille.", "L'instituteur est gentil."),
    ("it", "Sono stanca.", "Sono stanco."),
    ("nl", "Dit is mijn vriendin.", "Dit is mijn vriend."),
    ("pt", "Estou cansada.", "Estou cansado."),
    ("ru", "Я не знала этого.", "Я не знал этого."),
]


@pytest.mark.parametrize(("language", "feminine", "masculine"), PAIRS)
def test_a_woman_is_told_from_a_man(language, feminine, masculine):
    assert [gender_in(text, language) for text in (feminine, masculine)] == ["feminine", "masculine"]
    assert contrast_in_gender(feminine, masculine, language, "feminine").genders == ("feminine", "masculine")
    assert contrast_in_gender(masculine, feminine, language, "feminine").genders == ("masculine", "feminine")


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("fr", "La maison est grande.", "Le bâtiment est grand."),
        ("fr", "Une unité créée en mai.", "Un ensemble créé en mai."),
        ("es", "Compró un nuevo pastel.", "Compró una nueva torta."),
    ],
)
def test_other_nouns_for_one_thing_are_no_difference(language, one, other):
    assert contrast_in_gender(one, other, language, "masculine") is None


def test_a_lost_feminine_is_told_by_nouns_and_not_by_pronouns():
    assert loses_feminine("Ich bin Studentin.", "Je suis étudiant.", ("de", "fr"))
    assert not loses_feminine("Ich bin Studentin.", "Je suis étudiante.", ("de", "fr"))
    assert not loses_feminine("Sie ist alt.", "Il est vieux.", ("de", "fr"))
    assert gender_in("Der Termin ist in Berlin.", "de") is None
