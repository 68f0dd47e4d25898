"""The rater's page and its calls. The link admits to the study, and a private token tells the rater."""

from dataclasses import asdict
from typing import Annotated, Any

from fastapi import Body, Depends, FastAPI, Request
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field

from translator.errors import NotFoundError, StorageError
from translator.evaluation.assessments import NON_TRANSLATION
from translator.evaluation.records import ERROR_TAGS
from translator.evaluation.studies.answers import LONGEST_COMMENT, Answer
from translator.evaluation.studies.crowd import ID_PARAMETERS
from translator.evaluation.studies.rating import LONGEST_NAME, Invitation, Rating, Standing
from translator.languages import is_right_to_left, language_name
from translator.text.differences import mark_differences
from translator.web.failures import explain, without_places
from translator.web.judging import categories, tutorial
from translator.web.judging.app import bearer, limit_size, new_app
from translator.web.limits import Limits
from translator.web.render import render

Token = Annotated[str, Depends(bearer)]


class Joining(BaseModel):
    name: str = Field(max_length=1_000)
    pairs: list[str] = []


def build(rating: Rating, limits: Limits) -> FastAPI:
    def guard(request: Request) -> None:
        limit_size(request, 50_000, "The request is too large.")
        limits.rating(limits.visitor(request))

    app = new_app(guard)
    app.add_exception_handler(StorageError, lambda request, error: explain(request, without_places(error)))

    @app.get("/{link}")
    def page(link: str) -> HTMLResponse:
        try:
            invitation = rating.invitation(link)
        except NotFoundError as error:
            return HTMLResponse(render("judging/no_study.html", title="No such study", message=str(error)), 404)
        except StorageError as error:
            message = str(without_places(error))
            return HTMLResponse(render("judging/no_study.html", title="Please try again", message=message), 503)
        return HTMLResponse(_page(invitation))

    @app.post("/{link}/join")
    def join(request: Request, link: str, joining: Joining) -> dict[str, str]:
        limits.vote(limits.visitor(request))
        return {"token": rating.join(link, joining.name, joining.pairs)}

    @app.post("/{link}/standing")
    def standing(link: str, token: Token) -> dict[str, Any]:
        return _view(rating.standing(link, token))

    @app.post("/{link}/vote")
    def vote(link: str, token: Token, answer: Answer) -> dict[str, Any]:
        limits.vote(token)
        return _view(rating.vote(link, token, answer))

    @app.post("/{link}/undo")
    def undo(link: str, token: Token, number: Annotated[int, Body(embed=True)]) -> dict[str, Any]:
        limits.vote(token)
        return _view(rating.undo(link, token, number))

    return app


def _page(invitation: Invitation) -> str:
    languages = {
        tag: {"name": language_name(tag), "dir": "rtl" if is_right_to_left(tag) else "ltr"}
        for pair in invitation.pairs
        for tag in pair
    }
    for_scripts = {
        "protocol": invitation.design.protocol,
        "languages": languages,
        "has_documents": invitation.has_documents,
        "is_closed": invitation.is_closed,
        "id_parameters": ID_PARAMETERS if invitation.is_for_crowd else (),
        "non_translation": NON_TRANSLATION,
        "tutorial": [asdict(step) for step in tutorial.steps(invitation.design.protocol)],
    }
    return render(
        "judging/rate.html",
        invitation=invitation,
        for_scripts=for_scripts,
        tags=ERROR_TAGS,
        categories=categories,
        longest={"name": LONGEST_NAME, "comment": LONGEST_COMMENT},
    )


def _view(standing: Standing) -> dict[str, Any]:
    view: dict[str, Any] = asdict(standing) | {"undone": standing.undone and standing.undone.model_dump()}
    if (task := standing.task) and task.b is not None and standing.protocol == "pairwise":
        a, b = ([asdict(run) for run in runs] for runs in mark_differences(task.a, task.b))
        view["task"] |= {"a": a, "b": b}
    return view
