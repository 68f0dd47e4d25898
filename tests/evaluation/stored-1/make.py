"""Made `stored.tar.xz`. It runs only in a checkout of 3d189dd (0.2.0): `PYTHONPATH=. python make.py ARCHIVE`."""

import io
import json
import sys
import tarfile
import tempfile
from dataclasses import asdict
from pathlib import Path

from translator.evaluation.exporting import export

from tests.support.studies import Rater, make_items, make_study, votes_of
from translator.evaluation.files.imports import read_judgements
from translator.evaluation.records import Contents, Study
from translator.evaluation.studies.store import StudyStore

WMT = b"srclang,trglang,srcIndex,segmentId,judgeID,system1Id,system1rank,system2Id,system2rank,rankingID\n"


def fill(store):
    """Returns the raters: one in each state that a rater can be in."""
    make_study(store, 7, name="deleted")
    link = make_study(store, 14, ("good", "poor", "worse"), 2, per_rater=10, instructions="Lisez « tout »")
    closed = make_study(store, 5, name="Été")
    store.delete("deleted")
    raters = [Rater(store, link, name, seed) for seed, name in enumerate(["done", "Zoë", "undid", "holds", "joined"])]
    raters.append(Rater(store, closed, "early"))
    for _ in range(7):
        for rater in raters[:3]:
            rater.vote(rater.careful(rater.standing.task), seconds=2.3, comment="=très\0bien\n", tags_b=("gender",))
    raters[0].finish()
    for number in (7, 6):
        raters[2].rating.undo(link, raters[2].token, number)
    assert raters[3].standing.task
    raters[5].vote("tie")
    items = make_items(3)
    votes = votes_of(*((item.key, "visitor", "good", "poor", "a", {"blind": False}) for item in items))
    store.add(Contents(Study("quick-votes", "quick"), items, votes))
    store.add(read_judgements("wmt", "a.csv", io.BytesIO(WMT + b"fre,eng,1,1,j,x+y,1,z,2,7\n")))
    return raters


with tempfile.TemporaryDirectory() as scratch:
    root = Path(scratch)
    (root / "lasting").mkdir()
    store = StudyStore(root / "home", root / "lasting")
    raters = fill(store)
    places = [{"link": r.link, "token": r.token, "standing": asdict(r.standing)} for r in raters[:4] + raters[5:]]
    places.append({"link": raters[4].link, "token": raters[4].token, "standing": None})
    store.set_closed("Été", True)
    studies = {}
    for summary in store.summaries():
        contents = store.load(summary.name)
        rows = {"items": list(map(asdict, contents.items)), "votes": list(map(asdict, contents.votes))}
        studies[summary.name] = {"summary": asdict(summary), **rows}
    for form in ("csv", "jsonl"):
        (root / f"votes.{form}").write_bytes("".join(export(store.load("study"), "votes", form)).encode())
    (root / "expected.json").write_text(json.dumps({"studies": studies, "places": places}))
    with tarfile.open(sys.argv[1], "w:xz") as archive:
        for path in root.iterdir():
            archive.add(path, path.name)
