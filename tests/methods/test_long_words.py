"""A very long word, such as a key or base64, is one literal, and matches only itself."""

import base64
import json
from random import Random

import pytest

import pairlens
from pairlens.text.long_words import shortened
from pairlens.text.outline import parse


def blob(seed, size=3000):
    return base64.b64encode(Random(seed).randbytes(size)).decode()


KEY = blob(0)
# Another altogether, with one letter changed, in other letter case, and cut short.
TWINS = [blob(1), f"{KEY[:2000]}x{KEY[2001:]}", KEY.swapcase(), KEY[:-4]]
NAMES = ["other", "letter", "case", "cut"]


@pytest.mark.parametrize("word", ["a" * 40_000, "ж" * 40_000, blob(2, 30_000)], ids=len)
def test_a_long_word_is_one_claim(word):
    found = pairlens.verify(word, source=word)
    assert found.verdict == "pass" and [claim.text for claim in found.claims] == [word]


@pytest.mark.parametrize("frame", ["{}", "Key: {}", "Here is the key:\n\n```\n{}\n```"])
def test_a_bare_literal_needs_its_copy(frame):
    answer = frame.format(KEY)
    assert pairlens.verify(answer, source=f"Key: {KEY}").verdict == "pass"
    for source in ("The shop opens at nine.", *(f"Key: {twin}" for twin in TWINS)):
        assert pairlens.verify(answer, source=source).verdict == "fail"


@pytest.mark.parametrize(
    "source",
    [
        "The shop opens at nine. The signing key is {}. It expires in May.",
        "| name | value |\n|---|---|\n| signing key | {} |",
        json.dumps({"signing_key": "{}"}),
    ],
    ids=["prose", "table", "json"],
)
def test_only_the_same_literal_is_supported(source):
    source = source.replace("{}", KEY)
    assert pairlens.verify(f"The signing key is {KEY}.", source=source).verdict == "pass"
    for twin in TWINS:
        found = pairlens.verify(answer := f"The signing key is {twin}.", source=source)
        (claim,) = found.claims
        assert found.verdict == "fail"
        assert any(twin in answer[slice(*span)] for span in claim.unsupported)


@pytest.mark.parametrize(
    "frame", ["The key is {}.", "Der Schlüssel lautet {}.", "密钥是{}。", "{}"]
)
@pytest.mark.parametrize("twin", TWINS, ids=NAMES)
def test_another_literal_is_one_difference(frame, twin):
    a, b = frame.format(KEY), frame.format(twin)
    found = pairlens.compare(a, b)
    assert found.flags == ["number"] and found.similarity < 3.9
    assert any(KEY in link.a and twin in link.b for link in found.alignments)


def test_the_same_literal_matches():
    found = pairlens.compare(f"The key is {KEY}.", f"Our key is {KEY}")
    assert found.flags == [] and found.similarity > 4


@pytest.mark.parametrize(
    "text",
    [
        "今天的天气很好我们一起去公园散步" * 100,
        "วันนี้อากาศดีเราไปเดินเล่นที่สวน" * 100,
        "https://example.org/news/2024/the-council-opens-a-new-bridge-over-the-river-in-the-town",
        "apples,pears,plums," * 100,
    ],
    ids=["Chinese", "Thai", "address", "list"],
)
def test_words_without_spaces_are_no_literal(text):
    assert shortened(text) == text
    assert "".join(own.words for own in parse(text)) == text
