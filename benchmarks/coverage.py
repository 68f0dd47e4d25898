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
    return "weak" if route.is_weak else "group" if any(step.card.is_group for step in route.steps) else "bilingual"


def main() -> None:
    translator = Translator(Settings(model_source="hub", models=None))
    pairs = {pair: translator.route(*pair) for pair in permutations(LANGUAGES.split(), 2)}
    direct = Counter(grade(routes.direct) for routes in pairs.values())
    bridged = Counter(grade(routes.bridged) for pair, routes in pairs.items() if "en" not in pair)
    for name in ("bilingual", "group", "weak", "none"):
        print(f"| {name} | {direct[name]} | {bridged[name]} |")
    grades = {pair: {grade(routes.direct), grade(routes.bridged)} for pair, routes in pairs.items()}
    print("No route, by target:", Counter(pair[1] for pair in pairs if grades[pair] == {"none"}))
    print("Only weak routes, by target:", Counter(p[1] for p in pairs if grades[p] - {"none"} == {"weak"}))
    print("No direct model, by source:", Counter(p[0] for p in pairs if not pairs[p].direct and p[1] != "ko"))


if __name__ == "__main__":
    main()
