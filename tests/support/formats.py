"""Shows what a format hands to the text layer."""

from translator.text.marks import MARK, read_mark

_SHAPES = {"open": "<{}>", "close": "</{}>", "point": "<{}/>", "word": "<word {}>", "border": "<border>"}


def legible(parsed):
    def shape(mark):
        number, role = read_mark(mark[0])
        return _SHAPES[role].format(number)

    return [MARK.sub(shape, segment.text) for segment in parsed.segments]


def shouted(parsed):
    """With a translator that writes capitals."""
    return parsed.join([segment.text.upper() for segment in parsed.segments])
