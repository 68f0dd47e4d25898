"""The commands that need no model: `detect`, `route` and `languages`."""

from dataclasses import asdict

from translator.cli import console
from translator.detection import Detector
from translator.languages import language_name
from translator.routing.routes import Route
from translator.service import Translator


def detect(
    text: console.TextArgument = None,
    lines: console.LinesOption = False,
    file: console.InputOption = None,
    as_json: console.JsonOption = False,
) -> None:
    """Name the language of a text."""
    content, detector = console.read_text(text, file), Detector()
    for item in console.split_lines(content) if lines else [content]:
        found = detector.detect(item)
        if as_json:
            console.write_json(found.to_dict())
        elif found.language:
            print(f"{found.language}\t{language_name(found.language)}\t{found.confidence:.0%}")
        else:
            print("-\tNo language")


def route(
    source: console.SourceOption,
    target: console.TargetOption,
    via: console.ViaOption = None,
    as_json: console.JsonOption = False,
) -> None:
    """Show the models that a pair would use. Needs no network."""
    translator = Translator()
    routes = translator.route(source, target, via=via)
    if why := translator.plan(source, target, via=via).why_unreachable:
        console.say(why)
    if as_json:
        console.write_json(routes.to_dict())
    else:
        print(f"direct:  {_describe(routes.direct)}\nbridged: {_describe(routes.bridged)}")


def _describe(route: Route | None) -> str:
    if route is None:
        return "none"
    steps = " → ".join(f"{step.model} {step.token or ''}".strip() for step in route.steps)
    return steps + "".join(f" (weak: {s.card.name} {s.weakness})" for s in route.steps if s.weakness)


def languages(as_json: console.JsonOption = False) -> None:
    """List the languages that some model reads or writes."""
    known = Translator().languages()
    if as_json:
        console.write_json([asdict(language) for language in known])
    else:
        print("\n".join(f"{language.code}\t{language.name}" for language in known))
