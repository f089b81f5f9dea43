"""The names that people give to the columns of a pair file."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

from pairlens.records import DIAGNOSIS


def _set(names: str) -> frozenset[str]:
    return frozenset(names.split())


_STEMS = _set(
    "sentence sent s text txt t question q answer phrase string str title query doc document "
    "passage paragraph utterance description statement message ticket word term input"
) | {""}
_SIDES = (("1", "2"), ("a", "b"), ("one", "two"), ("left", "right"), ("first", "second"))
ANSWERS = _set(
    "answer studentanswer studentresponse useranswer response prediction predicted pred "
    "predictions predictedanswer predictedtext candidate hypothesis hyp output modeloutput "
    "generated generatedtext generatedanswer generation completion actual actualoutput "
    "submission translation mt summary filteredresps"
)
REFERENCES = _set(
    "reference references ref refs referenceanswer referenceanswers referencetext "
    "referencesummary desiredanswer modelanswer correctanswer expectedanswer goldanswer "
    "target targets targettext expected expectedoutput groundtruth groundtruths gold truth "
    "answerkey solution answers"
)
SOURCES = _set(
    "context contexts retrievedcontexts retrievalcontext source sources sourcetext document "
    "documents doc article passage passages evidence"
)
POINTS = _set("rubric keypoints criteria")
QUESTIONS = _set("question userinput query")
RESPONDENTS = _set(
    "timestamp emailaddress username respondent respondentid studentname studentid fullname "
    "firstname lastname"
)
# These are also everyday words, so they head a column only beside a sentence.
PERSONS = _set("name student pupil email id")
_COUPLES = (
    *((stem + a, stem + b) for stem in _STEMS for a, b in _SIDES if stem or a == "a"),
    *((a + stem, b + stem) for stem in _STEMS if stem for a, b in _SIDES[3:]),
    *((answer, reference) for answer in ANSWERS for reference in REFERENCES),
    ("premise", "hypothesis"),
    ("original", "paraphrase"),
    ("anchor", "positive"),
    ("1string", "2string"),
)
_PARTNERS: dict[str, set[str]] = {}
for _a, _b in _COUPLES:
    _PARTNERS.setdefault(_a, set()).add(_b)

_LABEL_WORDS = _set(
    "score label gold grade mark marks rating similarity sim relatedness duplicate quality"
)
_LABELS = _set("isparaphrase ismatch iscorrect issimilar correct match target y class points gs")
_ID_WORDS = _set("id ids idx index key uid uuid guid qid pid no nr number")
_TEXT_WORDS = (
    frozenset(stem for stem in _STEMS if len(stem) > 3)
    | ANSWERS
    | REFERENCES
    | SOURCES
    | _set("sentences texts questions source body content comment prompt original name column")
)


def plain(name: str) -> str:
    """`Text A`, `text_a` and `TEXT-A` are one name."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name[:200]).casefold())


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200]).casefold())


def known_pairs(headers: Sequence[str]) -> list[tuple[int, int]]:
    """The positions of A and B for each usual couple of names among `headers`."""
    names = [plain(re.sub(r"(?<=\w)\s*[(\[].*[)\]]\s*$", "", h[:200])) for h in headers]
    pairs = []
    for a, name in enumerate(names):
        partners = _PARTNERS.get(name)
        if partners:
            pairs += [(a, b) for b, other in enumerate(names) if other in partners]
            if name.endswith("1") and name[:-1] + "3" in names:
                pairs.append((a, names.index(name[:-1] + "3")))
    return pairs


def is_label(name: str) -> bool:
    return plain(name) in _LABELS or (bool(_LABEL_WORDS & set(_words(name))) and not is_id(name))


def is_id(name: str) -> bool:
    words = _words(name)
    return bool(words) and words[-1] in _ID_WORDS and plain(name) not in REFERENCES


def is_usual(name: str) -> bool:
    """Is this by itself a usual name for a column, as `id`, `Text 2` and `score` are?"""
    words = _words(name)
    usual = (_TEXT_WORDS, _LABEL_WORDS, _ID_WORDS - {"no"})
    return any("".join(words) in names for names in usual)


def has_usual_word(name: str) -> bool:
    return is_id(name) or is_label(name) or bool(_TEXT_WORDS & set(_words(name)))


def result_positions(headers: Sequence[str]) -> set[int]:
    """Where the result columns stand, if this is a file that pairlens wrote."""
    present = set(headers)
    checked = {"verdict", "support", "claims_total"} <= present
    if not ({"status", "explanation"} <= present and (checked or "similarity" in present)):
        return set()
    from pairlens.recipes import result_names
    from pairlens.stages.predict import FURTHER

    names = result_names("check") if checked else set()
    if not present.issuperset(DIAGNOSIS):
        names -= {*DIAGNOSIS}
    names |= result_names() if "similarity" in present else set()
    names |= {*FURTHER} if {"predicted_label", *FURTHER[:2]} <= present else set()
    return {index for index, header in enumerate(headers) if header in names}
