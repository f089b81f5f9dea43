"""The policy of dedupe, which is the strictest: any difference keeps both texts.

Only a respelling that is beyond doubt, and a flag that the user ignores, are excused. The
entailment model cannot be left to find the rest: it takes "Daniel" for "Daniela" and navy for blue,
and hardly heeds tense or word order.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence

import numpy as np
import regex
from rapidfuzz.distance import OSA

from pairlens.differences.compare import compare
from pairlens.differences.detail import details
from pairlens.differences.difference import Difference, Kind, spanning, word, words_of
from pairlens.differences.sides import AKIN, Side
from pairlens.records import FLAGS
from pairlens.similarity.alignment.explanation import quoted
from pairlens.text.doc import Doc
from pairlens.text.lexicon import Form
from pairlens.text.tagger import Tag
from pairlens.text.tokens import UNSPACED
from pairlens.text.wordnet import WordNet

# In these scripts a part of a name may look like a function word.
_UNSPACED = regex.compile(f"[{UNSPACED}]")
# Two texts are nearly equal if they differ in one word, or share this number and share of words.
_FRAME_WORDS, _FRAME_SHARE = 10, 0.75
_OTHER_ROLES = "the order gives words other roles"
_REASONS = {
    Kind.TENSE: "the tense differs",
    Kind.SCOPE: "the negation covers other words",
    Kind.COMPOUND: _OTHER_ROLES,
    Kind.SWAP: _OTHER_ROLES,
}
# The flag that excuses each kind, if the user ignores it.
_EXCUSED_BY = {Kind.SCOPE: Kind.NEGATION, Kind.COMPOUND: Kind.SWAP, Kind.SWAP: Kind.SWAP}


class Policy:
    """For one pair. `excused` collects the differences that do not part it."""

    def __init__(self, a: Side, ignored: Collection[str], wordnet: WordNet) -> None:
        self._side, self._ignored, self._wordnet = a, ignored, wordnet
        self._docs = a, a.other
        self.excused: list[Difference] = []

    def reason_to_keep(self, flags: Sequence[Difference]) -> str | None:
        """The first thing that parts the two texts. `flags` are the rows of that stage."""
        is_reworded = any(own.kind is Kind.REWORDED for own in flags)
        return (
            self._flagged(flags)
            or self._other_content()
            or self._other_details()
            or self._replaced_words()
            or self._added_adverb()
            or self._one_question()
            or self._other_order(is_reworded)
            or self._other_grammar()
        )

    def _found(self, *kinds: Kind) -> list[Difference]:
        return compare(self._side, kinds, self.excused)

    def _quoted(self, found: Difference) -> str:
        return " vs ".join(
            _quoted_words(doc, span)
            for doc, span in zip(self._docs, (found.a, found.b), strict=True)
            if span
        )

    def _forms(self, found: Difference) -> list[list[Form]]:
        """On each side, without punctuation and articles."""
        spans = zip(self._docs, (found.a, found.b), strict=True)
        return [_words(doc.forms[span.start : span.stop]) for doc, span in spans]

    def _flagged(self, flags: Sequence[Difference]) -> str | None:
        a, b = self._docs
        for found in flags:
            is_same = found.kind is Kind.AGREED and _is_same_thing(a, found.a, b, found.b)
            if is_same or found.kind in self._ignored:
                self.excused.append(found)
            elif found.kind in FLAGS:
                return f"{found.kind}: {self._quoted(found)}"
        return None

    def _other_content(self) -> str | None:
        """Without a dictionary, nothing tells a synonym from another name."""
        for found in () if self._side.language.has_grammar else self._found(Kind.WORDING):
            forms = (form for own in self._forms(found) for form in own)
            if any(form.content or _UNSPACED.match(form.text) for form in forms):
                return f"{self._quoted(found)} may say something else"
        return None

    def _other_details(self) -> str | None:
        """An ignored flag excuses a detail that is replaced, but not one that is added."""
        by_kind: dict[Kind, tuple[list[int], list[int]]] = {}
        unshared = self._found(Kind.DETAIL)
        kinds = [details(doc) for doc in self._docs if unshared]
        for found in unshared:
            side, at = (0, found.a.start) if found.a else (1, found.b.start)
            by_kind.setdefault(kinds[side][at], ([], []))[side].append(at)
        for kind, (here, there) in by_kind.items():
            if kind not in self._ignored or len(here) != len(there):
                places = zip(self._docs, (here, there), strict=True)
                phrases = (" ".join(doc.written[at] for at in own) for doc, own in places)
                named = " vs ".join(quoted(phrase) for phrase in phrases if phrase)
                return f"{named} {'differ' if here and there else 'stands in only one'}"
            for x, y in zip(here, there, strict=True):
                self.excused.append(Difference(Kind.DETAIL, word(x), word(y)))
        return None

    def _replaced_words(self) -> str | None:
        """In nearly equal texts, a word may be replaced only by one that WordNet relates to it."""
        if self.excused:
            return None
        changes = {found: self._forms(found) for found in self._found(Kind.WORDING)}
        ours, theirs = (len(_words(doc.forms)) for doc in self._docs)
        same = ours - sum(len(here) for here, _ in changes.values())
        frame = max(_FRAME_WORDS, _FRAME_SHARE * max(ours, theirs))
        if not (same + 1 == ours == theirs or same >= frame):
            return None
        for found, (here, there) in changes.items():
            matters = any(map(_matters, here + there))
            if here and there and matters and not self._are_akin(here, there):
                first, second = map(_quoted_words, self._docs, (found.a, found.b))
                return f"{first} is not known to mean {second}"
        return None

    def _added_adverb(self) -> str | None:
        """If that is all that differs, it is there for a reason: "deactivate it temporarily"."""
        if len(changes := self._found(Kind.WORDING)) != 1 or (changes[0].a and changes[0].b):
            return None
        doc, added = (
            (self._side, changes[0].a) if changes[0].a else (self._side.other, changes[0].b)
        )
        form = doc.forms[added.start]
        is_adverb = len(added) == 1 and doc.tags[added.start] == Tag.ADVERB and form.content
        if is_adverb and form.normal.endswith("ly") and form.key not in doc.language.INTENSIFIERS:
            return f"{self._quoted(changes[0])} stands in only one"
        return None

    def _are_akin(self, here: Sequence[Form], there: Sequence[Form]) -> bool:
        """Whether WordNet relates some word of one phrase to one of the other."""
        first, second = np.indices((len(here), len(there))).reshape(2, -1)
        bases = [form.bases for form in (*here, *there)]
        return bool((self._wordnet.relations(bases, first, second + len(here)) & AKIN).any())

    def _one_question(self) -> str | None:
        ends = {doc.given.rstrip()[-1:] for doc in self._docs}
        return "only one is a question" if ends & {*"?？؟"} and ends & {*".。।"} else None

    def _other_order(self, is_reworded: bool) -> str | None:
        if is_reworded or Kind.SWAP in self._ignored or not self._found(Kind.ORDER):
            return None
        return "names or numbers stand in another order"

    def _other_grammar(self) -> str | None:
        for kind, reason in _REASONS.items():
            if _EXCUSED_BY.get(kind) not in self._ignored and (found := self._found(kind)):
                # A swap comes as two differences, one for each party.
                shown = found if kind is Kind.SWAP else found[:1]
                here, there = (spanning(list(own)) for own in words_of(shown))
                return f"{reason}: {self._quoted(Difference(kind, here, there))}"
        return None


def _ends_contraction(doc: Doc, at: int) -> bool:
    """As "n't" and "'d" do, which are words of their own but follow another without a space."""
    if not 0 < at < len(doc.forms) or doc.spans[at - 1][1] != doc.spans[at][0]:
        return False
    is_short = doc.forms[at].normal in ("'s", *doc.language.CONTRACTIONS.values())
    return is_short and not doc.forms[at - 1].mark


def _quoted_words(doc: Doc, span: range) -> str:
    """As they were written, with the whole of a contraction at either end."""
    first, last = span[0], span[-1]
    while _ends_contraction(doc, first):
        first -= 1
    while _ends_contraction(doc, last + 1):
        last += 1
    return quoted(doc.given[doc.spans[first][0] : doc.spans[last][1]])


def _words(forms: Sequence[Form]) -> list[Form]:
    return [form for form in forms if not (form.mark or form.key in form.language.ARTICLES)]


def _matters(form: Form) -> bool:
    """So does "by" against "after". Without word lists, any small word may be such a one."""
    return form.content or form.normal in form.language.BOUNDS or not form.language.has_grammar


def _is_same_thing(ours: Doc, here: range, theirs: Doc, there: range) -> bool:
    """Whether a respelling is beyond doubt. "Dan" may not be "Daniel", nor 98 "about 100"."""
    for text, places in ((ours, here), (theirs, there)):
        if places[0] and text.forms[places[0] - 1].normal in text.language.APPROXIMATORS:
            return False
    if len(here) > 1 or len(there) > 1:
        return all(
            text.forms[own[0]].normal not in text.language.NEGATORS
            for text, own in ((ours, here), (theirs, there))
        )
    (short, at), (long, place) = sorted(
        [(ours, here[0]), (theirs, there[0])], key=lambda own: len(own[0].written[own[1]])
    )
    listed = short.language.ABBREVIATED.get(short.forms[at].normal.rstrip("."), frozenset())
    is_stopped = "." in (short.written[at][-1], *short.written[at + 1 : at + 2])
    if not listed.isdisjoint(long.forms[place].lemmas):
        return True
    if is_stopped and long.forms[place].known and not long.forms[place].name:
        return True
    written = short.written[at], long.written[place]
    is_name = short.forms[at].name or long.forms[place].name
    return (
        not is_name
        and any(map(str.islower, written))
        and OSA.distance(*map(str.lower, written)) < 2
    )
