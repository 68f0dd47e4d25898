"""Workers of a platform such as Prolific: who they are, and the code that they leave with."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote

from translator.errors import InputError
from translator.evaluation.assessments import check_outcomes, fails_checks
from translator.evaluation.records import Crowd, Vote

PROLIFIC_URL = "https://app.prolific.com/submissions/complete?cc={code}"
ID_PARAMETERS = ("PROLIFIC_PID", "workerId", "worker")  # Prolific's, Mechanical Turk's, and one for any other.


@dataclass(frozen=True)
class Outcome:
    has_passed: bool
    code: str
    return_url: str  # Empty where the worker only copies the code.


def crowd_of(completion_code: str, failure_code: str, return_url: str) -> Crowd | None:
    """From what the owner has typed. `return_url` may be "prolific"."""
    code, failure, address = completion_code.strip(), failure_code.strip(), return_url.strip()
    if not code and (failure or address):
        raise InputError("Crowd workers need a completion code.")
    if not code:
        return None
    address = PROLIFIC_URL if address.casefold() == "prolific" else address
    if address and not (address.startswith("https://") and "{code}" in address):
        raise InputError("Send workers back to `prolific`, or to an https address with {code} in the code's place.")
    crowd = Crowd(completion_code=code, return_url=address, **({"failure_code": failure} if failure else {}))
    if crowd.failure_code == code:
        raise InputError("The code for failed checks must differ from the completion code.")
    return crowd


def token_of(link: str, worker: str) -> str:
    """The same on any device, so that the platform's link resumes, and nobody is paid twice."""
    if not re.fullmatch(r"[\w.@+-]+", worker):
        raise InputError("That is no worker's id. Open the study from the platform, or type your id.")
    return hashlib.sha256(f"{link} {worker.casefold()}".encode()).hexdigest()[:32]


def outcome_of(crowd: Crowd, votes: Sequence[Vote]) -> Outcome:
    """One missed check is a slip, and costs nobody their pay."""
    checks = check_outcomes(votes)
    has_passed = not fails_checks(checks) or checks.count(False) < 2
    code = crowd.completion_code if has_passed else crowd.failure_code
    return Outcome(has_passed, code, crowd.return_url.replace("{code}", quote(code, safe="")))
