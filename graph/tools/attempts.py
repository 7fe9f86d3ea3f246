"""Each tool result with the call that it answers, and what the two show together."""

from functools import cached_property

from headwater.graph.events import Event, Kind
from headwater.graph.run import Run, cached_per_run
from headwater.graph.text.statements import terms_in
from headwater.graph.tools import shell
from headwater.graph.tools.failure_text import stated_exit_code
from headwater.graph.tools.outcomes import Outcome, outcome, output_of
from headwater.graph.tools.purposes import Purpose, purpose
from headwater.graph.tools.verdicts import Check, Verdict, check_run_by, read_verdicts

_PAIRED_KINDS = (Kind.TOOL_CALL, Kind.TOOL_RESULT, Kind.RECEIPT)
_CALL_CHARACTERS = 400  # A call names what it acts on near its start; the rest is content.


class Attempt:
    """A tool result, and its call if that is on record.

    `programs` are the simple commands that did the work, if the tool is a shell. `logs` are the files to which earlier
    checks wrote, so that `cat log` after `make > log` shows that check's verdict.
    """

    def __init__(self, call: Event | None, result: Event, logs: set[str]) -> None:
        self.call, self.result = call, result
        self.tool = result.tool or (call and call.tool) or ""
        command = call and shell.command_of(call)
        self.argvs = shell.programs(command) if command else ()
        self.programs = shell.main_programs(command) if command else []
        self.name = self.programs[0][0] if self.programs else self.tool  # Of the first program, or else the tool.
        # The errors in a file, a log or a page are not this call's.
        if self.programs:
            reads_own_output = any(argv[-1] in logs for argv in self.argvs)
            self._shows_stored_text = not reads_own_output and all(map(shell.prints_stored_text, self.programs))
        else:
            self._shows_stored_text = shell.shows_stored_text(self.tool.rpartition("_and_")[2])
        self.verdicts = () if self._shows_stored_text else read_verdicts(output_of(result))
        self.failed_verdict = self._first_failed_verdict() if self.verdicts else None
        self.outcome = self._outcome()

    @cached_property
    def purpose(self) -> Purpose:
        return purpose(self.call if self.call and self.call.tool else self.result)

    @cached_property
    def terms(self) -> frozenset[str]:
        """Return the content words of what was tried."""
        if self.programs:
            return terms_in(" ".join(word for argv in self.programs for word in argv)[:_CALL_CHARACTERS])
        return terms_in(f"{self.tool.replace('_', ' ')} {self.call.text[:_CALL_CHARACTERS] if self.call else ''}")

    @cached_property
    def checks(self) -> list[Check]:
        """Return the checks that the command or the tool is named for."""
        if self.programs:
            runners = [argv for argv in self.programs if not shell.only_reads(argv)]
        else:
            runners = [] if self._shows_stored_text else [(self.tool,)]
        return [check for check in map(check_run_by, runners) if check]

    def _first_failed_verdict(self) -> Verdict | None:
        """Return the first failed verdict. Passing tests may print the errors that they provoke."""
        tests_pass = any(verdict.passed and verdict.check is Check.TEST for verdict in self.verdicts)
        ignored = {Check.BATCH, Check.REQUEST, Check.COMMAND} if tests_pass else set()
        is_named_for_data = self.purpose is Purpose.UNKNOWN and self.tool.isalpha() and not self.programs
        if (self.purpose is Purpose.READ or is_named_for_data) and not self.checks:
            ignored |= {Check.BATCH} if self.programs else {Check.BATCH, Check.COMMAND}  # Others' failures are data.
        return next((v for v in self.verdicts if not v.passed and v.check not in ignored), None)

    @cached_property
    def check(self) -> Check | None:
        """Return what a failed attempt was about: the check that its output names, else the one that it ran."""
        printed = self.failed_verdict.check if self.failed_verdict else None
        return self.checks[-1] if printed in (None, Check.COMMAND, Check.BATCH) and self.checks else printed

    @cached_property
    def passed(self) -> frozenset[Check]:
        """Return the checks that printed a pass, or that ran with no sign of failure."""
        printed = (verdict.check for verdict in self.verdicts if verdict.passed)
        return frozenset((*printed, *(self.checks if self.outcome is Outcome.OK else ())))

    @property
    def is_question(self) -> bool:
        """Return whether the exit code is an answer, as that of `grep` is."""
        return bool(self.programs) and self.programs[-1][0] in shell.QUESTIONS and not self.failed_verdict

    def _outcome(self) -> Outcome:
        if self.failed_verdict:
            return Outcome.FAILED
        if self.programs and (self._shows_stored_text or not self.result.text.strip()):  # Only an exit code can tell.
            return Outcome.FAILED if self.result.failed or stated_exit_code(self.result.text) else Outcome.OK
        return outcome(self.result)


def _call_read_by(run: Run, result: Event) -> Event | None:
    for id in run.inputs[result.id]:
        read = run[id]
        if read.kind is Kind.TOOL_CALL and (read.tool == result.tool or not (read.tool and result.tool)):
            return read
    return None


def _reads_own_call(run: Run, receipt: Event) -> bool:
    """Return whether a receipt is that of one tool call, which has no other result."""
    calls = [id for id in run.inputs[receipt.id] if run[id].kind is Kind.TOOL_CALL]
    return any(all(run[reader].kind is not Kind.TOOL_RESULT for reader in run.readers[id]) for id in calls)


@cached_per_run
def attempts(run: Run) -> dict[str, Attempt]:
    """Return the run's attempts in causal order, by the id of the result.

    A result answers the call with its call id, else one that it read, else the tool's last call.
    """
    found: dict[str, Attempt] = {}
    by_call_id: dict[str, Event] = {}
    unanswered: dict[tuple[str, str | None], Event] = {}
    logs: set[str] = set()
    for event in (event for event in run.ordered if event.kind in _PAIRED_KINDS):
        if event.kind is Kind.TOOL_CALL:
            unanswered[event.agent, event.tool] = by_call_id[event.call_id or ""] = event
        elif event.kind is Kind.TOOL_RESULT or _reads_own_call(run, event):
            last = unanswered.pop((event.agent, event.tool), None)
            call = (by_call_id.get(event.call_id) if event.call_id else None) or _call_read_by(run, event) or last
            attempt = found[event.id] = Attempt(call, event, logs)
            logs.update(argv[-1] for argv in attempt.argvs if argv[0] in (">", "tee") and attempt.checks)
    return found
