"""Open an input both whole and indexed by run, and compare all that comes of it."""

import pickle
from contextlib import closing
from unittest.mock import patch

from headwater.graph.errors import HeadwaterError
from headwater.loaders import cache, reading
from headwater.loaders.ledger import Ledger
from headwater.loaders.options import Options


def ledger_of(*paths, indexed=True):
    limits = {"LARGE_BYTES": 0 if indexed else 1 << 60, "_FEWEST_TRACES": 0}
    with patch.multiple(reading, **limits), patch.object(cache, "_SETTLED_NS", 0):
        return closing(Ledger([str(path) for path in paths], Options()))


def outcome(*paths, indexed):
    try:
        with ledger_of(*paths, indexed=indexed) as opened:
            ledger = pickle.loads(pickle.dumps(opened))  # As a worker gets it.
            runs = [ledger.run(run) for run in ledger.parts]
            return {
                "runs": list(ledger.parts),
                "events": [(event, event.record) for run in runs for event in run.ordered],
                "edges": [list(run.graph.edges(data=True)) for run in runs],
                "formats": ledger.formats,
                "unreadable": ledger.load_report.unreadable_share,
                **ledger.load_report.as_json(),
            }
    except HeadwaterError as error:
        return {"error": str(error)}


def assert_same(*paths):
    """Return the outcome, which is the same read whole, newly indexed, and from the cache."""
    whole = outcome(*paths, indexed=False)
    for _ in range(2):
        indexed = outcome(*paths, indexed=True)
        for name in whole | indexed:
            assert indexed.get(name) == whole.get(name), name
    return whole
