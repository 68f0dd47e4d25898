"""The texts of a spreadsheet that its formulas depend on. Translating one would change what they compute."""

import re

from translator.formats.files import Left

REFERRED_TO = "in formulas, lists and filters, and in the cells that these refer to"
_LITERAL = re.compile(r'"((?:[^"]++|"")*+)"')
_MOST_PATTERNS = 200


class References:
    def __init__(self, left: Left) -> None:
        self._left = left
        self._is_indirect, self._sheets = False, set[str]()
        self._texts: set[str] = set()
        self._patterns: set[str] = set()

    def __contains__(self, text: str) -> bool:
        text = text.strip().casefold()
        is_address = self._is_indirect and text in self._sheets
        return is_address or text in self._texts or any(part in text for part in self._patterns)

    def add(self, *texts: str) -> None:
        self._texts.update(text.strip().casefold() for text in texts)

    def add_sheets(self, *names: str) -> None:
        self._left.add("as names of sheets, which formulas and other files refer to", *names)
        self._sheets.update(name.casefold() for name in names)

    def add_formula(self, formula: str) -> None:
        """A literal may be a criterion such as "<>done" or "*urgent*", or a list of choices."""
        self._is_indirect |= "INDIRECT(" in formula
        is_search = bool(re.search(r"\b(?:SEARCH|FIND|LEFT|RIGHT|MID)\(", formula))
        for quoted in _LITERAL.findall(formula):
            literal = quoted.replace('""', '"').lstrip("<>=")
            self._left.add(REFERRED_TO, literal * bool(re.search(r"\b[^\W\d]{3,} [^\W\d]", literal)))
            self.add(literal, *literal.split(","))
            part = max(literal.split("*"), key=len).casefold()
            if (
                (is_search or "*" in literal)
                and re.search(r"[^\W\d]{2}", part)
                and len(self._patterns) < _MOST_PATTERNS
            ):
                self._patterns.add(part)
