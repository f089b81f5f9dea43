"""Stage: the evidence that the two texts of a pair say the same, and nothing else."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from pairlens.differences.sides import AGREED, AKIN, REWORDED
from pairlens.differences.tense import changed_tense
from pairlens.differences.word_order import changed_roles
from pairlens.duplicates import details
from pairlens.duplicates.questions import as_how_to, asked_for
from pairlens.embedding import entailment
from pairlens.models.folder import in_both_routes
from pairlens.records import FLAGS, Span
from pairlens.similarity.alignment.explanation import quoted
from pairlens.stages import chunk, embed, flags
from pairlens.stages.embed import lexicon_of
from pairlens.stages.stage import INDEX, PAIRS, STRINGS, Shard, Stage
from pairlens.text.lexicon import Form

# `difference` is what the alignment found, if anything. Only without one is there an `entailment`:
# the least chance that a line of one text follows from the other text. `doubted` is that line, and
# `contradiction` the highest chance of that. `overlap` is the share of content words that both
# texts have. Of two questions, `asks_alike` says whether their question words agree.
SCHEMA = pa.schema(
    {
        "pair": INDEX,
        "flags": STRINGS,
        "difference": pa.string(),
        "entailment": pa.float64(),
        "doubted": pa.string(),
        "contradiction": pa.float64(),
        "overlap": pa.float64(),
        "asks_alike": pa.bool_(),
    }
)
# Under this chance in one direction, the other is not worth reading.
_HOPELESS = 0.005
_UNREAD = {
    "empty": "only one has this text",
    "unsupported_language": "its language cannot be read",
}

Row = dict[str, Any]


def with_ignored(pairs: pa.Table, ignored: Sequence[Collection[str]]) -> pa.Table:
    """The stage's input: the pairs, each with the flags that do not part it."""
    return pairs.append_column("ignored", pa.array(map(sorted, ignored), STRINGS))


class _Pair:
    """Two texts' words, and the changes to B that hide what is respelt or ignored."""

    def __init__(self, shard: Shard, pair: Row) -> None:
        words, self._wordnet = shard.get(embed.words), shard.model.load(lexicon_of).wordnet
        self._given, self._ignored = (pair["a"], pair["b"]), set(pair["ignored"])
        self._spans: list[list[Span]] = []
        self._texts: list[details.Text] = []
        self._tags: list[list[int]] = []
        for side in "ab":
            own = slice(*words.of_text.offsets[pair[f"{side}_text"] : pair[f"{side}_text"] + 2])
            self._spans.append(list(zip(words.start[own], words.end[own], strict=True)))
            written = [pair[side][start:end] for start, end in self._spans[-1]]
            self._texts.append(details.Text(words.listed[own], written))
            self._tags.append(shard.get(chunk.chunks).tags[own].tolist())
        self._excused: tuple[set[int], set[int]] = set(), set()
        self._edits: list[tuple[Span, str]] = []

    def _excuse(self, here: Sequence[int], there: Sequence[int]) -> None:
        if self._excused[1].isdisjoint(there):
            ours, theirs = self._spans
            phrase = self._given[0][ours[here[0]][0] : ours[here[-1]][1]]
            self._edits.append(((theirs[there[0]][0], theirs[there[-1]][1]), phrase))
        self._excused[0].update(here)
        self._excused[1].update(there)

    def difference(self, findings: Sequence[Row]) -> str | None:
        a, b = self._texts
        for found in findings:
            here, there = found["a_words"], found["b_words"]
            if found["flag"] in self._ignored or (
                found["flag"] == AGREED and details.is_same_thing(a, here, b, there)
            ):
                self._excuse(here, there)
            elif found["flag"] in FLAGS:
                return f"{found['flag']}: {quoted(found['a'])} vs {quoted(found['b'])}"
        if not a.language.has_grammar and (changed := details.changed_content(a, b, self._excused)):
            return f"{' vs '.join(map(quoted, changed))} may say something else"
        ours, theirs = map(details.details_of, self._texts, self._excused)
        only_ours, only_theirs = details.unshared(ours, b), details.unshared(theirs, a)
        for kind in dict.fromkeys(detail.kind for detail in only_ours + only_theirs):
            here, there = (
                [d.at for d in own if d.kind == kind] for own in (only_ours, only_theirs)
            )
            if kind not in self._ignored or len(here) != len(there):
                phrases = (
                    " ".join(t.written[at] for at in own) for t, own in ((a, here), (b, there))
                )
                named = " vs ".join(quoted(phrase) for phrase in phrases if phrase)
                return f"{named} {'differ' if here and there else 'stands in only one'}"
            for x, y in zip(here, there, strict=True):
                self._excuse([x], [y])
        # The entailment model takes navy for blue, and good for excellent.
        for words in () if self._edits else details.replaced_words(a, b):
            if not self._are_akin(*words):
                first, second = (quoted(" ".join(form.text for form in own)) for own in words)
                return f"{first} is not known to mean {second}"
        ends = [text.rstrip()[-1:] for text in self._given]
        if {*ends} & {*"?？؟"} and {*ends} & {*".。।"}:
            return "only one is a question"
        is_reworded = any(found["flag"] == REWORDED for found in findings)
        if details.is_reordered(ours, theirs) and not (is_reworded or "swap" in self._ignored):
            return "names or numbers stand in another order"
        return self._grammatical_difference() if a.language.has_grammar else None

    def _grammatical_difference(self) -> str | None:
        """The entailment model hardly heeds tense, or which word of a compound is its head."""
        a, b = self._texts
        tagged = a.forms, self._tags[0], b.forms, self._tags[1]
        if places := changed_tense(*tagged):
            return f"the tense differs: {self._quoted(places)}"
        if "swap" not in self._ignored and (places := changed_roles(*tagged)):
            return f"the order gives words other roles: {self._quoted(places)}"
        return None

    def _quoted(self, places: Sequence[Sequence[int]]) -> str:
        return " vs ".join(
            quoted(text[spans[own[0]][0] : spans[own[-1]][1]])
            for text, spans, own in zip(self._given, self._spans, places, strict=True)
            if own
        )

    def wording(self) -> Row:
        """The columns `overlap` and `asks_alike`."""
        a, b = ({form.key for form in text.forms if form.content} for text in self._texts)
        ours, theirs = (asked_for(text.forms) for text in self._texts)
        asks_alike = None if ours is None or theirs is None else ours == theirs
        return {"overlap": len(a & b) / len(a | b) if a | b else 1, "asks_alike": asks_alike}

    def _are_akin(self, here: Sequence[Form], there: Sequence[Form]) -> bool:
        """Whether WordNet relates some word of one phrase to one of the other."""
        first, second = np.indices((len(here), len(there))).reshape(2, -1)
        bases = [form.bases for form in (*here, *there)]
        return bool((self._wordnet.relations(bases, first, second + len(here)) & AKIN).any())

    def as_read(self) -> tuple[str, str]:
        a, b = self._given
        for (start, end), phrase in sorted(self._edits, reverse=True):
            b = b[:start] + phrase + b[end:]
        language = self._texts[0].language
        return as_how_to(a, language), as_how_to(b, language)


def confirm(shard: Shard) -> pa.Table:
    """Looks for a difference in flags and details, then asks for entailment in both directions."""
    findings = defaultdict(list)
    for found in shard.table("flags").to_pylist():
        findings[found["pair"]].append(found)
    rows, unread = [], []
    for pair in shard.pairs.to_pylist():
        own = findings[pair["pair"]]
        raised = [flag for flag in FLAGS if any(found["flag"] == flag for found in own)]
        rows.append(row := {"pair": pair["pair"], "flags": raised})
        if pair["status"] != "ok":
            row["difference"] = _UNREAD.get(pair["status"], f"the status is {pair['status']}")
            continue
        both = _Pair(shard, pair)
        row["difference"] = both.difference(own)
        if row["difference"] is None:
            row.update(both.wording(), entailment=1.0, contradiction=0.0)
            unread.append((row, both.as_read()))
    for premise, hypothesis in ((0, 1), (1, 0)):
        asked = [
            (row, " ".join(texts[premise].split()), line)
            for row, texts in unread
            for line in texts[hypothesis].splitlines()
            if row["entailment"] > _HOPELESS and line not in texts[premise].splitlines()
        ]
        chances = np.zeros((0, 2))
        if asked:
            chances = shard.model.load(entailment.Entailment).judge([own[1:] for own in asked])
        for (row, _, line), (yes, no) in zip(asked, chances.tolist(), strict=True):
            chance = yes if yes > no else 0.0
            row["contradiction"] = max(row["contradiction"], round(no, 3))
            if chance < row["entailment"]:
                row.update(entailment=round(chance, 3), doubted=line)
    return pa.Table.from_pylist(rows, SCHEMA)


STAGE = Stage(
    "confirm",
    5,
    confirm,
    (PAIRS, "chunk", "flags"),
    in_both_routes(*entailment.PARTS),
    schema=SCHEMA,
)
STAGES = (*flags.FLAG_STAGES, STAGE)
