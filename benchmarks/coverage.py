"""Which routes the catalogue has among the 40 languages of our NTREX excerpt. Prints the table in docs/routing.md."""

from collections import Counter
from itertools import permutations

from translator import Settings, Translator
from translator.routing.routes import Route

LANGUAGES = (
    "ar bg bn ca cs da de el en es et fa fi fr he hi hr hu id it ja ko lt lv nb nl pl pt ro ru sk sl sv sw th tr uk "
    "ur vi zh"
)


def grade(route: Route | None) -> str:
    if route is None:
        return "none"
    if not route.is_weak and any(step.card.family != "marian" for step in route.steps):
        return "m2m100"
    return "weak" if route.is_weak else "group" if any(step.card.is_group for step in route.steps) else "bilingual"


def main() -> None:
    translator = Translator(Settings(model_source="hub", models=None))
    pairs = {pair: translator.route(*pair) for pair in permutations(LANGUAGES.split(), 2)}
    direct = Counter(grade(routes.direct) for routes in pairs.values())
    bridged = Counter(grade(routes.bridged) for pair, routes in pairs.items() if "en" not in pair)
    for name in ("bilingual", "group", "m2m100", "weak", "none"):
        print(f"| {name} | {direct[name]} | {bridged[name]} |")
    lacking = (
        pair for pair, routes in pairs.items() if {grade(routes.direct), grade(routes.bridged)} <= {"m2m100", "none"}
    )
    print("With M2M-100 on every route, by target:", Counter(target for _, target in lacking))


if __name__ == "__main__":
    main()
