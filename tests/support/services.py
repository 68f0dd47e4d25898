import os

import pytest

from deploy.services import MissingProgramError


def started(service, *arguments):
    try:
        return service(*arguments)
    except MissingProgramError as error:
        (pytest.fail if os.environ.get("REQUIRE_SERVICES") else pytest.skip)(str(error))
