"""The texts of a spreadsheet that its formulas depend on. Translating one would change what they compute."""

import re

REFERRED_TO = "in cells that formulas, lists or filters refer to"
SHEET_NAMES = "as names of sheets, which formulas and other files refer to"
_LITERAL = re.compile(r'"((?:[^"]++|"")*+)"')
_MOST_PATTERNS = 200


class References:
    def __init__(self) -> None:
        self._texts: set[str] = set()
        self._patterns: set[str] = set()

    def __contains__(self, text: str) -> bool:
        text = text.strip().casefold()
        return text in self._texts or any(part in text for part in self._patterns)

    def add(self, *texts: str) -> None:
        self._texts.update(text.strip().casefold() for text in texts)

    def add_formula(self, formula: str) -> None:
        """A literal may be a criterion such as "<>done" or "*urgent*", or a list of choices."""
        is_search = bool(re.search(r"\b(?:SEARCH|FIND)\(", formula))
        for quoted in _LITERAL.findall(formula):
            literal = quoted.replace('""', '"').lstrip("<>=")
            self.add(literal, *literal.split(","))
            part = max(literal.split("*"), key=len).casefold()
            if (
                (is_search or "*" in literal)
                and re.search(r"[^\W\d]{2}", part)
                and len(self._patterns) < _MOST_PATTERNS
            ):
                self._patterns.add(part)
