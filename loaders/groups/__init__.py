"""Large inputs in other formats than format 1, indexed by run.

A group is a set of records from which a dialect builds the same events as it would from all the input. A dialect of
transcripts has a `file_keys`, which says what files belong together (`files.py`). A dialect of traces has a `TRACES`,
which says what trace a record is in (`traces.py`). Either way a run is built by the dialect's own `events`, which is
given only the run's group (`group.py`).
"""
