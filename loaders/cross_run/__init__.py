"""Links from one run to the events of other runs that it read, as through memory."""

import re

ID = re.compile(r"[\w:~-]+(?:\.\d+)*")  # As opposed to a URL, a path or a title.

# With more runs that keep memory, opening all is slow, so injected memory is sought only among a run's own writes.
MAX_RUNS_FOR_INJECTION = 200
