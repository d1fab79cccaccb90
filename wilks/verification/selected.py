"""The one test module that `wilks verify` hands to pytest: the selected claims, and their worked formulas."""

import json
import os
from collections.abc import Callable

import pytest

from proofs_as_tests.harness.claim import as_test
from wilks.verification.catalogue import on_the_sheet, to_run
from wilks.verification.documents import read_sheet

_names = json.loads(os.environ["WILKS_SELECTED"])
_claims = to_run(_names)

# Groups are the long jobs. They go first, so that the short ones fill the gaps at the end.
test_claim = as_test(sorted(_claims, key=lambda claim: (claim.group is None, claim.kind == "exact")))


@pytest.mark.parametrize("statement", on_the_sheet(_names))
def test_sheet(statement: str, record_property: Callable[[str, str], None]) -> None:
    record_property("sheet", json.dumps({statement: read_sheet(statement)}))
