import pytest

from headwater.graph.arguments import FREE_TEXT, arguments_of, leaves
from headwater.graph.events import Event, Kind, Place


def call(text, **more):
    return Event(id="a", run="r", agent="b", place=Place("f"), kind=Kind.TOOL_CALL, tool="find", text=text, **more)


@pytest.mark.parametrize("text", ['{"q": "a"}', 'find({"q": "a"})', 'Arguments: {"q": "a"}'])
def test_arguments_in_the_text_join_the_recorded_ones(text):
    assert arguments_of(call(text, arguments={"limit": 3})) == {"limit": 3, "q": "a"}


@pytest.mark.parametrize("text", ["a b", '{"q": "cut', """sed 's/"kwargs": {},//' a.py"""])
def test_any_other_text_is_kept_whole(text):
    assert arguments_of(call(text)) == {FREE_TEXT: text}


def test_a_nested_value_has_the_nearest_name():
    assert list(leaves({"a": [1, {"b": 2}], "c": 3})) == [("c", 3), ("a", 1), ("b", 2)]
