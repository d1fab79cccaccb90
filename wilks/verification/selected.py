"""The one test module that `wilks verify` hands to pytest: the selected claims, and their worked formulas."""

import json
import os

from proofs_as_tests.harness.claim import as_test
from wilks.verification.catalogue import to_run

_names = json.loads(os.environ["WILKS_SELECTED"])
_claims = to_run(_names)

# Groups are the long jobs. They go first, so that the short ones fill the gaps at the end.
test_claim = as_test(sorted(_claims, key=lambda claim: (claim.group is None, claim.kind == "exact")))
