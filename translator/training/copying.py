"""Examples that teach a model to copy names, numbers, symbols and placeholders, which a corpus rarely varies."""

import random

import regex

_COPIED = regex.compile(r"(?<![\w'’-])(?:\p{Lu}\p{Ll}{2,}|\d+)(?![\w-])")
_SYMBOLS = "&&&+/=*#@%$_|<>~"
_ONSETS = ("b", "br", "ch", "d", "f", "g", "gr", "h", "j", "k", "l", "m", "n", "p", "r", "s", "st", "t", "v", "w", "z")
_RHYMES = ("a", "al", "an", "ar", "e", "el", "en", "er", "i", "ik", "in", "o", "on", "ov", "u", "us", "y")


def with_copying(first: str, second: str, chance: random.Random) -> tuple[str, str]:
    """A name or number that both sides have becomes another. Where there is none, both get one at an end."""
    ours, theirs = _COPIED.findall(first), _COPIED.findall(second)
    common = [word for word in ours if ours.count(word) == theirs.count(word) == 1]
    if not common:
        added = chance.choice((_code, _number, _with_symbol))(chance)
        form = chance.choice(("{added}: {text}", "{text} {added}", "{text} ({added})"))
        return form.format(added=added, text=first), form.format(added=added, text=second)
    old = chance.choice(common)
    new = _number(chance) if old.isdecimal() else chance.choice((_name, _name, _code))(chance)

    def replaced(text: str) -> str:
        return _COPIED.sub(lambda word: new if word[0] == old else word[0], text)

    return replaced(first), replaced(second)


def can_vary(first: str, second: str) -> bool:
    return not set(_COPIED.findall(first)).isdisjoint(_COPIED.findall(second))


def _name(chance: random.Random) -> str:
    syllables = (chance.choice(_ONSETS) + chance.choice(_RHYMES) for _ in range(chance.randint(2, 3)))
    return "".join(syllables).capitalize()


def _number(chance: random.Random) -> str:
    return str(chance.randint(2, 10 ** chance.randint(1, 4)))


def _with_symbol(chance: random.Random) -> str:
    left, right = (chance.choice((_name, _number, _code))(chance) for _ in range(2))
    return chance.choice(("", " ")).join((left, chance.choice(_SYMBOLS), right))


def _code(chance: random.Random) -> str:
    letters = "".join(chance.choices("ABCDEFGHIJKLMNOPQRSTUVWXYZ", k=chance.randint(2, 4)))
    return chance.choice((f"X{chance.randint(1, 9)}", letters))  # The first is the text layer's placeholder.
