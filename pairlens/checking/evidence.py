"""The few passages that bear on each claim, found by word alignment, and how well they cover it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np

from pairlens.alignment.grid import word_grid
from pairlens.alignment.windows import Windows
from pairlens.checking.claims import Case, Claim, Kind, Passage, polarity
from pairlens.embedding.encoder import Encoder
from pairlens.ragged import Array
from pairlens.text import english
from pairlens.text.lexicon import Form, Lexicon
from pairlens.text.wordnet import Relation
from pairlens.text.words import read_words

# A claim is aligned word by word with this many passages: those that look closest.
_SHORTLIST = 14
_ALTERNATIVES_ALIGNED, _ALTERNATIVES_READ = 4, 2
_CLAIMS_AT_ONCE = 300
# Passages are added while each covers this share of the claim anew, up to this many words.
_LEAST_GAIN, _MAX_EVIDENCE_WORDS = 0.03, 110
# Shorter evidence is read with the passages around it, since those are cheap.
_CONTEXT_WORDS = 60
_UNRELATED, _MATCHED = 0.35, 0.5
_NEGATION_WINDOW = 2
FEATURES = (
    "coverage word_overlap bigram_overlap missing_number cosine "
    # Of short answers only:
    "nothing_else letter_overlap other_number"
).split()


@dataclass
class Finding:
    """A claim and its evidence: numbers of the case's passages, the best first.

    The entailment model reads the passages in `premise`. `decided` is its result, as entailment
    and contradiction, where the words alone give that. `missing` are the claim's unmatched words.
    """

    claim: Claim
    evidence: list[int] = field(default_factory=list)
    premise: list[int] = field(default_factory=list)
    features: dict[str, float] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)
    decided: tuple[float, float] | None = None


class _Texts:
    """The distinct claims, passages and questions of some cases, encoded once."""

    def __init__(self, cases: Sequence[Case], lexicon: Lexicon, encoder: Encoder) -> None:
        self.numbers: dict[str, int] = {}
        for case in cases:
            own = [claim for claims in case.alternatives for claim in claims]
            claims = [*(claim.words for claim in own), *(claim.topic for claim in own)]
            for words in (*claims, *(passage.words for passage in case.passages), case.question):
                self.numbers.setdefault(words or "?", len(self.numbers))
        self.words, self.wordnet = read_words(list(self.numbers), lexicon), lexicon.wordnet
        self.vectors = encoder.encode(self.words)
        self._bounds = self.words.of_text.offsets.tolist()

    def number(self, words: str) -> int:
        return self.numbers[words or "?"]

    def positions(self, words: str) -> slice:
        return slice(*self._bounds[self.number(words) : self.number(words) + 2])

    def forms(self, words: str) -> list[Form]:
        return self.words.listed[self.positions(words)]

    def keys(self, words: str) -> list[str]:
        return [form.key for form in self.forms(words) if not form.mark]

    def weights(self, words: str) -> Array:
        weights = self.vectors.weight[self.positions(words)]
        return np.asarray(weights / weights.sum())

    def matches(self, pairs: Sequence[tuple[str, str]]) -> Iterator[Array]:
        """For each pair, how well each word of the first text matches each of the second."""
        a, b = np.array([[self.number(words) for words in pair] for pair in pairs]).T
        whole = Windows.whole(self.words, self.vectors, a, b)
        grid = word_grid(self.words, self.vectors, self.wordnet, whole)
        close = np.maximum(grid.similarity["lexical"], grid.similarity["blend"])
        close = np.clip((close - _UNRELATED) / (1 - _UNRELATED), 0, 1)
        # Another number, or an opposite, is near in vector space and is no match.
        number = self.words.each(lambda form: form.number)[grid.cells.items()[1]]
        close[number | (grid.relation & Relation.ANTONYM > 0)] *= 0.3
        close[grid.relation == Relation.SAME] = 1
        return grid.cells.matrices(close)


class _Index:
    """Which of a case's passages hold each word."""

    def __init__(self, passages: list[Passage], texts: _Texts) -> None:
        self.passages, self._texts = passages, texts
        self.keys = [texts.keys(passage.words) for passage in passages]
        self.sizes = [len(passage.words.split()) for passage in passages]
        self.holding: dict[str, list[int]] = defaultdict(list)
        for number, keys in enumerate(self.keys):
            for key in set(keys):
                self.holding[key].append(number)
        self._vectors = texts.vectors.sentence[[texts.number(p.words) for p in passages]]

    @cached_property
    def bigrams(self) -> set[tuple[str, str]]:
        return {bigram for keys in self.keys for bigram in pairwise(keys)}

    def cosines(self, words: str) -> Array:
        return np.asarray(self._vectors @ self._texts.vectors.sentence[self._texts.number(words)])

    def closeness(self, words: str) -> Array:
        """Each passage's cosine with a claim, plus the share of the claim's words that it holds."""
        found = self.cosines(words).astype(float)
        for form, weight in zip(self._texts.forms(words), self._texts.weights(words), strict=True):
            if holders := self.holding.get(form.key):
                found[holders] += weight * (1 + 1 / len(holders))
        return found


def find_evidence(
    cases: Sequence[Case], lexicon: Lexicon, encoder: Encoder
) -> list[list[list[Finding]]]:
    """For each case, the findings of those of its alternatives that are worth reading."""
    texts = _Texts(cases, lexicon, encoder)
    indexes: dict[tuple[Passage, ...], _Index] = {}
    found: list[list[list[Finding]]] = []
    waiting: list[tuple[Finding, Case, _Index]] = []
    for case in cases:
        if (passages := tuple(case.passages)) not in indexes:
            indexes[passages] = _Index(case.passages, texts)
        index = indexes[passages]
        found.append([[*map(Finding, claims)] for claims in _closest(case.alternatives, index)])
        waiting += [(finding, case, index) for findings in found[-1] for finding in findings]
    for start in range(0, len(waiting), _CLAIMS_AT_ONCE):
        _align(waiting[start : start + _CLAIMS_AT_ONCE], texts)
    return [_worth_reading(alternatives) for alternatives in found]


def _closest(alternatives: list[list[Claim]], index: _Index) -> list[list[Claim]]:
    if len(alternatives) <= _ALTERNATIVES_ALIGNED:
        return alternatives

    def closeness(claims: list[Claim]) -> float:
        return float(np.mean([index.closeness(c.words).max(initial=0) for c in claims]))

    return sorted(alternatives, key=closeness, reverse=True)[:_ALTERNATIVES_ALIGNED]


def _worth_reading(alternatives: list[list[Finding]]) -> list[list[Finding]]:
    """The best covered references. One that the words alone show to be said is enough."""

    def coverage(findings: list[Finding]) -> float:
        if all(finding.decided == (1, 0) for finding in findings):
            return 2
        return float(np.mean([finding.features.get("coverage", 0) for finding in findings]))

    ranked = sorted(alternatives, key=coverage, reverse=True)[:_ALTERNATIVES_READ]
    if not ranked or coverage(ranked[0]) > 1:
        return ranked[:1]
    margin = 0.02 if ranked[0][0].claim.kind is Kind.SHORT_ANSWER else 0.3
    return [findings for findings in ranked if coverage(findings) >= coverage(ranked[0]) - margin]


def _align(waiting: list[tuple[Finding, Case, _Index]], texts: _Texts) -> None:
    shortlists, pairs = [], []
    for finding, case, index in waiting:
        words = finding.claim.words
        shortlists.append(np.argsort(-index.closeness(words), kind="stable")[:_SHORTLIST].tolist())
        pairs += [(words, case.passages[n].words) for n in shortlists[-1]] + [
            (words, case.question)
        ]
    matrices = texts.matches(pairs)
    for (finding, case, index), shortlist in zip(waiting, shortlists, strict=True):
        *grids, of_question = (next(matrices) for _ in range(len(shortlist) + 1))
        if not shortlist:
            finding.decided = 0, 0
            continue
        # The question's words count as said, unless the claim is itself the answer to it.
        asked = of_question.max(axis=1) * (
            finding.claim.kind is Kind.STATEMENT and bool(case.question)
        )
        matched = _choose(finding, index, texts, dict(zip(shortlist, grids, strict=True)), asked)
        _describe(finding, case, index, texts, matched)
        if finding.claim.kind is Kind.SHORT_ANSWER:
            grid = grids[shortlist.index(finding.evidence[0])]
            _describe_short_answer(finding, case, index, texts, grid)
        elif finding.claim.kind is not Kind.STATEMENT:
            _decide_yes_or_no(finding, case)
        elif _is_copied(finding.claim, case.passages[finding.evidence[0]], texts):
            finding.evidence, finding.decided = finding.evidence[:1], (1, 0)


def _choose(
    finding: Finding, index: _Index, texts: _Texts, grids: dict[int, Array], matched: Array
) -> Array:
    """Greedily takes the passages that match most of the claim. Returns each word's best match."""
    words, shortlist = finding.claim.words, list(grids)
    best = np.array([grid.max(axis=1) for grid in grids.values()])
    weights, sizes = texts.weights(words), np.array(index.sizes)[shortlist]
    nearness, room = index.cosines(words)[shortlist], _MAX_EVIDENCE_WORDS
    if finding.claim.topic:
        nearness = nearness + index.cosines(finding.claim.topic)[shortlist]
    while True:
        gain = np.maximum(best - matched, 0) @ weights * (sizes <= room)
        at = int(np.argmax(gain + nearness * (0.02 if finding.evidence else 0.3)))
        if finding.evidence and gain[at] < _LEAST_GAIN:
            break
        finding.evidence.append(shortlist[at])
        matched, room = np.maximum(matched, best[at]), room - sizes[at]
    finding.premise = _with_context(finding.evidence, shortlist, index)
    return matched


def _with_context(evidence: list[int], shortlist: list[int], index: _Index) -> list[int]:
    """The evidence in the text's order, with what its pronouns refer to, and nearby passages."""
    passages, taken = index.passages, set(evidence)

    def beside(number: int, step: int) -> list[int]:
        inside = 0 <= number + step < len(passages)
        return (
            [number + step]
            if inside and passages[number + step].index == passages[number].index
            else []
        )

    antecedents = [n for at in evidence if passages[at].refers_back for n in beside(at, -1)]
    nearby = [n for at in evidence for step in (-1, 1) for n in beside(at, step)]
    for extra, limit in (
        (antecedents, _MAX_EVIDENCE_WORDS + 30),
        ([*shortlist[:2], *nearby], _CONTEXT_WORDS),
    ):
        for number in extra:
            if sum(index.sizes[n] for n in {*taken, number}) <= limit:
                taken.add(number)
    return sorted(taken)


def _describe(finding: Finding, case: Case, index: _Index, texts: _Texts, matched: Array) -> None:
    words = finding.claim.words
    forms, weights, keys = texts.forms(words), texts.weights(words), texts.keys(words)
    asked = set(texts.keys(case.question)) if finding.claim.kind is Kind.STATEMENT else set()
    held = np.array([form.key in index.holding or form.key in asked for form in forms])
    content = np.array([form.content for form in forms])
    number = np.array([form.number for form in forms])
    unmatched = content & (matched < _MATCHED)
    finding.features = {
        "coverage": float(weights @ matched),
        "word_overlap": float(weights @ held),
        "bigram_overlap": float(
            np.mean([b in index.bigrams for b in pairwise(keys)] or [weights @ held])
        ),
        "missing_number": float((number & ~held).any()),
        "cosine": float(index.cosines(words)[finding.evidence[0]]),
    }
    spans = zip(
        texts.words.start[texts.positions(words)],
        texts.words.end[texts.positions(words)],
        strict=True,
    )
    missing = (
        words[start:end] for (start, end), lacks in zip(spans, unmatched, strict=True) if lacks
    )
    finding.missing = list(dict.fromkeys(missing))


def _is_copied(claim: Claim, passage: Passage, texts: _Texts) -> bool:
    """Whether the claim is a whole passage word for word. A part of one may have lost its "not"."""
    ours, theirs = (
        [form.normal for form in texts.forms(words) if not form.mark]
        for words in (claim.words, passage.words)
    )
    return ours == theirs and claim.antecedent is None and not passage.words.endswith("?")


def _describe_short_answer(
    finding: Finding, case: Case, index: _Index, texts: _Texts, grid: Array
) -> None:
    """Adds how much of the answer is the reference, and whether the answer denies it."""
    reference, said = finding.claim.words, case.passages[finding.evidence[0]].words
    forms, keys, ours = texts.forms(said), texts.keys(said), texts.keys(reference)
    known = {*texts.keys(case.question), *ours}
    echoed = np.array([form.key in known for form in forms])
    back = np.maximum(grid.max(axis=0), echoed)
    letters, theirs = (
        "".join(f.normal for f in texts.forms(w) if not f.mark) for w in (reference, said)
    )
    trigrams = [letters[at : at + 3] in theirs for at in range(max(len(letters) - 2, 1))]
    mentions = [at for at, form in enumerate(forms) if form.content and form.key in ours]
    denied = bool(mentions) and all(_is_denied(forms, at, ours) for at in mentions)
    other_number = any(form.number and form.key not in known for form in forms)
    finding.features |= {
        "nothing_else": float(all(back[at] >= _MATCHED for at, f in enumerate(forms) if f.content)),
        "letter_overlap": float(np.mean(trigrams)),
        "other_number": finding.features["missing_number"] * other_number,
    }
    copied = bool(ours) and any(keys[at : at + len(ours)] == ours for at in range(len(keys)))
    # "Either Sydney or Canberra" is no answer.
    denied |= "either" in keys and "or" in keys and not {"either", "or"} & {*ours}
    doubted = (english.NEGATORS | english.CONTRAST_WORDS) - {*ours}
    if denied and mentions:
        finding.decided = 0, 1
    elif copied and doubted.isdisjoint(keys):
        finding.decided = 1, 0


def _is_denied(forms: list[Form], at: int, reference: list[str]) -> bool:
    """Whether "not" or the like stands just before this word, in its clause."""
    before = []
    for form in reversed(forms[:at]):
        if form.normal in ",;:.-(" or form.normal in english.NOT_DENYING:
            break
        if form.key not in reference and (form.content or form.normal in english.DENYING):
            before.append(form.normal)
    return not english.DENYING.isdisjoint(before[:_NEGATION_WINDOW])


def _decide_yes_or_no(finding: Finding, case: Case) -> None:
    """A bare yes or no is compared with the answer's own. Failing that, the question is needed."""
    if polarity(finding.claim.words) is None:  # Its words are the question already.
        return
    if said := polarity(case.passages[0].words):
        finding.evidence, finding.decided = [0], ((1, 0) if said is finding.claim.kind else (0, 1))
    elif not case.question:
        finding.decided = 0, 0
