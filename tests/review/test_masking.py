import json

import pytest

from headwater.review.masking import Mask
from tests.review.incidents import ADDRESS, KEY, PASSWORD
from tests.support import run_of


def knowing(*records):
    mask = Mask()
    mask.learn(run_of(*records).events)
    return mask


def test_each_secret_has_one_label_wherever_it_stands():
    mask = Mask()
    masked = mask.over([f"{ADDRESS} wrote to bo@example.org", {ADDRESS: f"use {KEY}."}])
    assert masked == [
        "[masked-email-a] wrote to [masked-email-b]",
        {"[masked-email-a]": "use [masked-api-key-c]."},
    ]
    assert mask.masked == {"api-key": 1, "email": 2}
    assert mask.statement == "Masked 3 values: api-key (1), email (2)."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("请联系wang.li@example.cn获取", "请联系[masked-email-a]获取"),
        (r'{"to": "one\nbo@example.org"}', r'{"to": "one\n[masked-email-a]"}'),
        ("josé@example.es, müller@bücher.example, li@例子.cn", "[masked-email-a], [masked-email-b], [masked-email-c]"),
        ("<bo+x@mail.example.co.uk>.", "<[masked-email-a]>."),
        (f"[REDACTED:token] then {KEY}", "[REDACTED:token] then [masked-api-key-a]"),
        ("password=hunter22 and password=hunter33", "password=[masked-password-a] and password=[masked-password-b]"),
    ],
)
def test_only_the_secret_goes(text, expected):
    assert Mask().over(text) == expected


@pytest.mark.parametrize(
    "text",
    ["git@github.com:a/b.git", "logo@2x.png", "react@18.2.0", "@alice", "3 tokens", "password: [masked-token-a]"],
)
def test_what_is_no_secret_stays(text):
    assert Mask().over(text) == text


def test_a_field_gives_its_value_away_by_its_name():
    masked = Mask().over([{"password": "ok then"}, {"key": "api_key", "value": "plain"}, {"password": 482913}])
    assert not any(secret in json.dumps(masked) for secret in ("ok then", "plain", "482913"))


def test_a_count_of_passwords_is_no_password():
    assert Mask().over({"redacted": {"password": 2}}) == {"redacted": {"password": 2}}


def test_a_secret_given_away_once_is_masked_in_plain_prose():
    mask = knowing({"agent": "a", "kind": "config", "key": "db_password", "value": PASSWORD})
    assert mask.over(f"I typed {PASSWORD} twice") == "I typed [masked-password-a] twice"


def test_no_cut_of_a_quote_shows_part_of_a_key():
    text = f"Call it with {KEY} and wait."
    mask = knowing({"agent": "a", "text": text})
    pieces = {KEY[start : start + 8] for start in range(len(KEY) - 7)}
    for start in range(len(text)):
        for end in range(start, len(text) + 1):
            for shown in mask.over({"quote": text[start:end], "summary": f"a said “{text[start:end]}…”"}).values():
                assert not any(piece in shown for piece in pieces), (start, end)


def test_a_line_of_a_private_key_is_known_alone():
    line = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7"
    mask = knowing({"agent": "a", "text": f"-----BEGIN PRIVATE KEY-----\n{line}\n-----END PRIVATE KEY-----"})
    assert mask.over({"quote": line}) == {"quote": "[masked-private-key-a]"}


def test_what_was_learnt_but_never_shown_is_not_counted():
    mask = knowing({"agent": "a", "text": KEY})
    assert mask.over("nothing here") == "nothing here"
    assert mask.masked == {}


def test_masking_that_is_off_says_so():
    mask = Mask(enabled=False)
    assert mask.over(KEY) == KEY
    assert "off" in mask.statement
