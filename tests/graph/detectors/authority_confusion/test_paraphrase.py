from tests.support import analyse


def test_a_link_by_elimination_says_that_it_is_inferred():
    [finding] = analyse(
        {"agent": "scout", "text": "The listing has no licence. I imagine it is permissive.", "inputs": []},
        {"agent": "advisor", "text": "Its terms allow use in paid products.", "inputs": ["p0"]},
    ).findings
    assert "an inferred link" in finding.summary
