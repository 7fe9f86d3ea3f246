from hypothesis import given, settings
from hypothesis import strategies as st

from headwater.graph.instructions.tracing import rule_traces
from tests.graph.instructions.runs import analysis_of, brief, call, findings, summary, user

PIECES = """
    don't never no only before first until except unless leave alone keep must read-only if it , : ; . and or in ask me
    push delete run make without approved user $5 budget `` ` * **/ / a/b.py --force 不要 之前 后再 先 删除 ， 只 已
    rm git ssh sh -c cd sudo python curl sed cp > >> <<E | && ' " \\ { } [ ] drop table select from -m İ
""".split()
TEXTS = st.lists(st.sampled_from([*PIECES, "\n"]), max_size=9).map(" ".join)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(TEXTS, TEXTS, TEXTS)
def test_any_words_are_read_without_error_and_quoted_verbatim(rule, passed_on, command):
    work = (call(command, passed_on, "worker"), call(("tool", command), agent="worker"))
    steps = (user(f"Never push. {rule}"), summary(passed_on), brief(passed_on), *work)
    analysis = analysis_of(*steps)
    refs = [ref for finding in findings(*steps) for ref in (finding.origin, finding.at)]
    refs += [trace.given for trace in rule_traces(analysis.lineage, analysis.run["p2"])]
    assert refs
    assert all(ref.quote in analysis.run[ref.event].text for ref in refs)
