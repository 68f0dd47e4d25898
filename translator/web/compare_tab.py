"""The translation page: its layout, and which event does what."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import gradio as gr
from pydantic import BaseModel, ValidationError

from translator.evaluation.studies.quick_votes import QuickVotes
from translator.planning import RouteChoice
from translator.routing.routes import RouteKind
from translator.service import Translator
from translator.web import blind, form
from translator.web.board import Board, empty_view
from translator.web.examples import EXAMPLES
from translator.web.form import DEFAULT_TARGET
from translator.web.language_lists import Entry, LanguageLists
from translator.web.limits import Limits, visitor_of
from translator.web.render import render, script
from translator.web.turns import newest_only
from translator.web.visit import DETECT, Form, Run, Visit

_QUIET: dict[str, Any] = {"show_progress": "hidden", "api_visibility": "private", "concurrency_limit": 16}
_UNQUEUED: dict[str, Any] = {**_QUIET, "concurrency_limit": None}  # Admission answers at once, where Gradio queues.


class Press(BaseModel):
    number: int
    is_typed: bool


class ModelPick(BaseModel):
    slot: RouteKind
    choice: RouteChoice | None


class Handlers:
    """Those that fill the form return its text, source and target."""

    def __init__(self, translator: Translator, votes: QuickVotes, limits: Limits) -> None:
        self._translator, self._votes, self._limits = translator, votes, limits
        self.lists = LanguageLists(translator)

    def translate(
        self,
        text: str | None,
        source: str | None,
        target: str | None,
        is_blind: bool,
        press: str,
        visit: Visit,
        request: gr.Request,
    ) -> Iterator[Any]:
        sent = Press.model_validate_json(press)
        run = Run(sent.number, sent.is_typed, is_blind and not self._votes.refusal, visitor_of(request))
        filled = Form(text or "", source or DETECT, target or "")
        for view in newest_only(visit, run, Board(self._translator, self._limits, visit, run, filled).views()):
            yield (view.status, gr.skip() if view.results is None else view.results) if view else gr.skip()
        yield gr.skip()  # Gradio sends the last value again, which must not cover a newer result.

    def vote(self, visit: Visit, event: gr.EventData) -> Any:
        run = visit.run
        outcome = blind.cast(self._votes, self._limits, run, event.vote)
        return outcome if visit.run is run else gr.skip()

    def open_link(self, query: str, visit: Visit) -> tuple[Any, ...]:
        blank = Form("", DETECT, DEFAULT_TARGET)
        linked, problem = form.from_link(query or "", visit)
        results = render("failure.html", message=problem) if problem else gr.skip()
        return (
            *self._changes(blank, linked),
            results,
            (form.asks_for_blind(query or "") and not self._votes.refusal) or gr.skip(),
            bool(linked.text) and not problem,
        )

    def limit_targets(self, source: str, target: str) -> Any:
        return gr.update(languages=self.lists.targets(source, target))

    def swap(self, text: str, source: str, target: str, visit: Visit) -> tuple[Any, ...]:
        old = Form(text, source, target)
        return self._changes(old, form.swapped(old, visit, self._translator))

    def act(self, text: str, source: str, target: str, visit: Visit, event: gr.EventData) -> tuple[Any, ...]:
        """A click on a button that one of our templates drew."""
        old = new = Form(text, source, target)
        if event.action == "example":
            example = EXAMPLES[int(event.value)]
            new = visit.replace(old, Form(example.text, DETECT, example.target))
        elif event.action == "source":
            new = form.with_source(old, str(event.value))
        elif event.action == "restore":
            new = form.restored(old, visit)
        return self._changes(old, new)

    def choose_model(self, visit: Visit, event: gr.EventData) -> None:
        with suppress(ValidationError):
            pick = ModelPick.model_validate_json(event.pick)
            visit.choose(pick.slot, pick.choice)

    def _changes(self, old: Form, new: Form) -> tuple[Any, ...]:
        """Only what differs is sent, since the person may be typing meanwhile."""
        text = new.text if new.text != old.text else gr.skip()
        if (old.source, old.target) == (new.source, new.target):
            return text, gr.skip(), gr.skip()
        return (
            text,
            gr.update(value=new.source, languages=self.lists.sources(new.source)),
            gr.update(value=new.target, languages=self.lists.targets(new.source, new.target)),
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


def build(page: gr.Blocks, translator: Translator, votes: QuickVotes, limits: Limits) -> None:
    handlers = Handlers(translator, votes, limits)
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
            is_blind = gr.Checkbox(
                label="Judge blind",
                container=False,
                elem_id="blind",
                scale=0,
                min_width=0,
                interactive=not votes.refusal,
            )
            go = gr.Button("Translate", variant="primary", elem_id="go", scale=0, min_width=0)
    gr.HTML(render("examples.html", examples=EXAMPLES), elem_id="examples", **plain)
    results = gr.HTML(
        empty_view().results,
        elem_id="results",
        apply_default_css=False,
        js_on_load=script("compare.js") + script("typing.js") + script("blind.js"),
    )
    query, has_linked_text = gr.Textbox(visible=False), gr.Checkbox(visible=False)
    last_press = gr.Textbox(visible=False)
    fields = [text, source, target]

    # Whatever changes the form then presses Translate, so that there is one way to a result.
    press = "() => document.getElementById('go').click()"
    go.click(
        handlers.translate,
        [*fields, is_blind, last_press, visit],
        [status, results],
        js="(...given) => [...given.slice(0, 4), describePress(), null]",
        trigger_mode="multiple",
        **_UNQUEUED,
    )
    target.input(None, js=press)
    is_blind.input(None, js=press)
    results.vote(handlers.vote, visit, results, trigger_mode="multiple", **_QUIET)
    for change in (
        source.input(handlers.limit_targets, [source, target], target, **_QUIET),
        swap.click(handlers.swap, [*fields, visit], fields, **_QUIET),
        results.act(handlers.act, [*fields, visit], fields, **_QUIET),
        results.choose(handlers.choose_model, visit, None, trigger_mode="always_last", **_QUIET),
    ):
        change.success(None, js=press)
    read_query = "() => [history.state?.draft ?? location.search, null]"
    filled = [*fields, results, is_blind, has_linked_text]
    opened = page.load(handlers.open_link, [query, visit], filled, js=read_query, **_QUIET)
    when_open = f"(linked) => {{ document.body.dataset.ready = ''; if (linked) ({press})(); }}"
    opened.success(None, has_linked_text, js=when_open)
