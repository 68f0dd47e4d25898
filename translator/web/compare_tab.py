"""The translation page: its layout, and which event does what."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import gradio as gr
from pydantic import BaseModel, ValidationError

from translator.errors import UnknownLanguageError
from translator.languages import base_language, parse_language
from translator.planning import RouteChoice
from translator.routing.routes import RouteKind
from translator.service import Translator
from translator.web import board
from translator.web.board import DETECT, Visit
from translator.web.examples import EXAMPLES
from translator.web.language_lists import Entry, LanguageLists
from translator.web.render import render, script

DEFAULT_TARGET = "fr"
_QUIET: dict[str, Any] = {"show_progress": "hidden", "api_visibility": "private", "concurrency_limit": 16}


class ModelPick(BaseModel):
    slot: RouteKind
    choice: RouteChoice | None


class Handlers:
    """Those that fill the form return its text, source and target."""

    def __init__(self, translator: Translator) -> None:
        self._translator = translator
        self.lists = LanguageLists(translator)

    def translate(self, text: str | None, source: str | None, target: str | None, visit: Visit) -> Iterator[Any]:
        visit.run += 1
        run, shown = visit.run, None
        for view in board.translate(self._translator, visit, text or "", source or DETECT, target or ""):
            if visit.run != run:
                yield gr.skip()  # Gradio sends the last value again, which must not cover the newer result.
                return
            if view != shown:
                shown = view
                yield view.status, view.results
        yield gr.skip()

    def open_link(self, request: gr.Request) -> tuple[Any, ...]:
        query = dict(request.query_params)
        if not query.keys() & {"from", "to", "text"}:
            return *[gr.skip()] * 4, False  # The person may already be filling the form.
        given = {"from": query.get("from") or DETECT, "to": query.get("to") or DEFAULT_TARGET}
        try:
            source = DETECT if given["from"].lower() in (DETECT, "detect") else parse_language(given["from"])
            target = parse_language(given["to"])
        except UnknownLanguageError as error:
            return query.get("text", ""), gr.skip(), gr.skip(), render("failure.html", message=str(error)), False
        return *self._form(query.get("text") or gr.skip(), source, target), gr.skip(), bool(query.get("text"))

    def limit_targets(self, source: str | None, target: str | None) -> Any:
        return gr.update(languages=self.lists.targets(source or DETECT, target or DEFAULT_TARGET))

    def swap(self, text: str, source: str, target: str, visit: Visit) -> tuple[Any, ...]:
        if source == DETECT:
            source = self._translator.detect(text[: board.MAX_CHARACTERS]).language or "en"
        # Text that was edited since it was translated stays, or the edit would be lost.
        if visit.job and visit.recommended and (visit.job.text, visit.job.target) == (text, target):
            text = visit.recommended
        return self._form(text, base_language(target), source)

    def use_example(self, event: gr.EventData) -> tuple[Any, ...]:
        example = EXAMPLES[int(event.index)]
        return self._form(example.text, DETECT, example.target)

    def correct_source(self, target: str, event: gr.EventData) -> tuple[Any, ...]:
        return self._form(gr.skip(), parse_language(str(event.language)), target)

    def choose_model(self, visit: Visit, event: gr.EventData) -> None:
        with suppress(ValidationError):
            pick = ModelPick.model_validate_json(event.pick)
            if visit.job and pick.choice:
                visit.choices(visit.job)[pick.slot] = pick.choice
            elif visit.job:
                visit.choices(visit.job).pop(pick.slot, None)

    def _form(self, text: Any, source: str, target: str) -> tuple[Any, ...]:
        return (
            text,
            gr.update(value=source, languages=self.lists.sources(source)),
            gr.update(value=target, languages=self.lists.targets(source, target)),
        )


def _language_picker(field: str, caption: str, tag: str, languages: list[Entry]) -> gr.HTML:
    properties: dict[str, Any] = {"field": field, "caption": caption, "languages": languages}
    return gr.HTML(
        tag,
        html_template="",
        js_on_load=script("language_picker.js"),
        apply_default_css=False,
        elem_id=field,
        **properties,
    )


def build(page: gr.Blocks, translator: Translator) -> None:
    handlers = Handlers(translator)
    visit = gr.State(Visit())
    plain: dict[str, Any] = {"apply_default_css": False, "js_on_load": None}
    with gr.Column(elem_id="composer"):
        with gr.Row(elem_id="languages"):
            source = _language_picker("source", "From", DETECT, handlers.lists.sources())
            swap = gr.Button("Swap languages", elem_id="swap", scale=0, min_width=0)
            target = _language_picker("target", "To", DEFAULT_TARGET, handlers.lists.targets(DETECT, DEFAULT_TARGET))
        text = gr.Textbox(
            label="Text to translate",
            show_label=False,
            placeholder="Type or paste text",
            lines=3,
            max_lines=12,
            autofocus=True,
            autoscroll=False,
            elem_id="text",
        )
        with gr.Row(elem_id="actions"):
            status = gr.HTML(elem_id="status", **plain)
            go = gr.Button("Translate", variant="primary", elem_id="go", scale=0, min_width=0)
    gr.HTML(render("examples.html", examples=EXAMPLES), elem_id="examples", **plain)
    results = gr.HTML(
        board.empty_view().results, elem_id="results", apply_default_css=False, js_on_load=script("compare.js")
    )
    has_linked_text = gr.Checkbox(visible=False)
    form = [text, source, target]

    # Whatever changes the form then presses Translate, so that there is one way to a result.
    press = "() => document.getElementById('go').click()"
    go.click(handlers.translate, [*form, visit], [status, results], trigger_mode="multiple", **_QUIET)
    target.input(None, js=press)
    for change in (
        source.input(handlers.limit_targets, [source, target], target, **_QUIET),
        swap.click(handlers.swap, [*form, visit], form, **_QUIET),
        results.example(handlers.use_example, None, form, **_QUIET),
        results.correct(handlers.correct_source, target, form, **_QUIET),
        results.choose(handlers.choose_model, visit, None, trigger_mode="always_last", **_QUIET),
    ):
        change.success(None, js=press)
    opened = page.load(handlers.open_link, None, [*form, results, has_linked_text], **_QUIET)
    when_open = f"(linked) => {{ document.body.dataset.ready = ''; if (linked) ({press})(); }}"
    opened.success(None, has_linked_text, js=when_open)
