"""An exercise's inputs, drawn from a seed."""

import json
import zlib
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import Any
from unittest.mock import patch

import numpy as np

from wilks.grader.messages import Refused

EXAMPLES = 40
# It draws on the literals of whichever local modules are loaded, which defeats the seed. No setting stops it.
DRAWS_LITERALS = "hypothesis.internal.conjecture.providers.HypothesisProvider._maybe_draw_constant"


def draw(inputs: Any, seed: int, name: str, parameters: Sequence[str]) -> list[list[Any]]:
    """Distinct argument lists, the shortest to write first."""
    rng = np.random.default_rng([seed, zlib.crc32(name.encode())])
    try:
        drawn = inputs(rng) if callable(inputs) else _listed(inputs, seed)
        tuples = [args if isinstance(args, tuple) else (args,) for args in drawn]
        texts = dict.fromkeys(json.dumps([np.asarray(value).tolist() for value in args]) for args in tuples)
    except Exception as error:
        cause = error if isinstance(error, Refused) else repr(error)
        raise Refused(f"cannot draw inputs for {name}: {cause}") from error
    ladder = [json.loads(text) for text in sorted(texts, key=len)]
    for args in ladder if "rng" in parameters else ():
        args.insert(parameters.index("rng"), {"seed": int(rng.integers(10**6))})
    return ladder


def _listed(inputs: Any, seed: int) -> list[Any]:
    """`inputs` as they are, or drawn from a Hypothesis strategy."""
    if isinstance(inputs, Iterable):
        return list(inputs)
    import hypothesis

    drawn: list[Any] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=EXAMPLES,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(inputs)
    def collect(args: Any) -> None:
        drawn.append(args)

    with ExitStack() as stack:
        try:
            stack.enter_context(patch(DRAWS_LITERALS, lambda *args, **kwargs: None))
        except (ImportError, AttributeError):
            raise Refused(
                f"under Hypothesis {hypothesis.__version__} a seed may not give the same inputs twice. "
                "Install hypothesis==6.179.0, or give the inputs as a function of a numpy Generator"
            ) from None
        collect()
    return drawn
