"""A shard's scored rows as a trained model reads them: features, words and guards."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from pairlens.grading import credit
from pairlens.grading.guards import Judged, guard
from pairlens.grading.memory import padded
from pairlens.grading.padding import without_padding
from pairlens.grading.question import FEATURES, LinkedText, question_features
from pairlens.models import migration
from pairlens.ragged import Array, Ragged
from pairlens.stages.derived import derived_shard, derived_stages
from pairlens.stages.embed import lexicon_of, sentence_vectors, words
from pairlens.stages.languages import fixed_router
from pairlens.stages.pairs import is_raw, number_pairs
from pairlens.stages.points import is_tuned
from pairlens.stages.stage import INDEX, PAIRS, Shard, Stage
from pairlens.text.screening import MAX_CHARACTERS
from pairlens.text.words import read_words

NEEDS = ("embed", "align_words", "score")


def row_features(scores: pa.Table, features: Sequence[pa.Table]) -> dict[str, Array]:
    """For each input row, its `similarity` and its best pair's features. NaN if it is not ok."""
    similarity = scores["similarity"].to_numpy()
    ok, columns = ~np.isnan(similarity), {"similarity": similarity}
    for table in features:
        at = np.searchsorted(table["pair"].to_numpy(), scores["pair"].to_numpy()[ok])
        values = np.full((table.num_columns - 1, len(ok)), np.nan, np.float32)
        values[:, ok] = np.array([column.to_numpy() for column in table.columns[1:]])[:, at]
        columns |= zip(table.column_names[1:], values, strict=True)
    return columns


def word_keys(texts: Sequence[str], shard: Shard, content: bool = False) -> dict[str, list[str]]:
    """By text, the keys of its words, or of its content words."""
    distinct = list(dict.fromkeys(texts))
    read = read_words([t[:MAX_CHARACTERS] or "?" for t in distinct], shard.model.load(lexicon_of))
    listed = ([read.listed[at] for at in own] for own in read.of_text.lists())
    return {
        text: [form.key for form in forms if (form.content if content else not form.mark)]
        for text, forms in zip(distinct, listed, strict=True)
    }


def _linked(shard: Shard, pairs: Sequence[dict[str, int]]) -> list[list[LinkedText]]:
    """Each pair's answer and reference."""
    read, links = shard.get(words), shard.table("align_words")
    of_pair = Ragged.groups(links["pair"].to_numpy(), len(shard.pairs)).lists()
    ends, strength = [links[f"{s}_word"].to_numpy() for s in "ab"], links["similarity"].to_numpy()
    found = []
    for pair in pairs:
        spans = [slice(*read.of_text.offsets[pair[f"{s}_text"] :][:2]) for s in "ab"]
        own, sides = of_pair[pair["pair"]], []
        at = [np.cumsum(~read.mark[s])[end[own]] - 1 for s, end in zip(spans, ends, strict=True)]
        for span, here, there in zip(spans, at, at[::-1], strict=True):
            forms = [form for form in read.listed[span] if not form.mark]
            weights, partner = np.zeros(len(forms)), np.full(len(forms), -1)
            weights[here], partner[here] = strength[own], there
            sides.append(
                LinkedText(forms, weights.tolist(), partner.tolist(), read.listed[span][0].language)
            )
        found.append(sides)
    return found


def answers_of(shard: Shard, stages: Sequence[str]) -> tuple[Array, dict[str, Array]]:
    """The rows that are ok, and for them the features of these stages and a grader's columns.

    A padded answer gets those that it has without its padding. The shard needs `unpadded_stages`.
    """
    if shard.routes:
        return _joined([(whole["row"], *answers_of(own, stages)) for own, whole in shard.routes])
    rows, found = _read(shard, stages)
    if plain := derived_shard(shard, _UNPADDED.name):
        usable, own = _read(plain, stages)
        at = np.searchsorted(rows, plain.pairs["padded_row"].to_numpy()[usable])
        for name in found.keys() - {"text", "reference"}:
            found[name][at] = own[name]
    return rows, found


def _read(shard: Shard, stages: Sequence[str]) -> tuple[Array, dict[str, Array]]:
    scores = shard.table("score")
    columns = row_features(scores, [shard.table(name) for name in stages])
    rows = np.flatnonzero(~np.isnan(columns["similarity"]))
    pairs = shard.pairs.take(scores["pair"].take(rows)).to_pylist()
    first = np.searchsorted(shard.pairs["row"].to_numpy(), rows)
    references = [text or "" for text in shard.pairs["b"].take(first).to_pylist()]
    questions = [pair.get("question") or "" for pair in pairs]
    keys, linked = word_keys(questions + references, shard), _linked(shard, pairs)
    flags = scores["flags"].take(rows).to_pylist()
    unasked, guards, cosine = [], [], columns["cosine"][rows]
    judged: list[Judged | None] = [None] * len(rows)
    if "a_makes" in columns:
        chances = zip(columns["a_makes_least"][rows], columns["a_denies_most"][rows], strict=True)
        by_tuned = is_tuned(shard.model)
        judged = [Judged(made, denied, by_tuned) for made, denied in chances]
    for n, (pair, (a, b), question) in enumerate(zip(pairs, linked, questions, strict=True)):
        unasked.append(question_features(a, b, set(keys[question])))
        guards.append(guard(pair["a"], a, b, keys[question], flags[n], judged[n], cosine[n]))
    texts = {
        "text": [pair["a"] for pair in pairs],
        "words": [" ".join(a.keys) for a, _ in linked],
        "question": [" ".join(question.casefold().split()) for question in questions],
        "reference": [" ".join(keys[reference]) for reference in references],
    }
    found = {
        **{name: values[rows] for name, values in columns.items()},
        **dict(zip(FEATURES, np.reshape(unasked, (-1, len(FEATURES))).T, strict=True)),
        **{name: np.array(values, object) for name, values in texts.items()},
        "vector": sentence_vectors(shard)[[pair["pair"] for pair in pairs]],
        "guard": np.array(guards, int),
    }
    if "a_entails" in found and migration.OLD_CREDIT in shard.model.parts:
        found["credit"] = migration.old_credit(shard.model, found)
    elif "a_makes" in found:
        found["credit"] = shard.model.load(credit.Credit).of(found)
    return rows, found


def unpadded(shard: Shard) -> pa.Table:
    """Pairs each padded answer, without its padding, with its best reference."""
    scores = shard.table("score")
    best = scores["pair"].filter(~np.isnan(scores["similarity"].to_numpy()))
    found = [
        pair | {"a": plain}
        for pair in shard.pairs.take(best).to_pylist()
        if (plain := without_padding(pair["a"], pair.get("question") or "")) != pair["a"]
    ]
    a, b, questions = ([pair.get(name) for pair in found] for name in ("a", "b", "question"))
    router, raw = fixed_router(shard.model), is_raw(shard.pairs)
    pairs = number_pairs(a, b, router, raw=raw, questions=questions)
    return pairs.append_column("padded_row", pa.array([pair["row"] for pair in found], INDEX))


_UNPADDED = Stage("unpadded", 1, unpadded, (PAIRS, "score"))


def unpadded_stages(stages: Sequence[Stage]) -> tuple[Stage, ...]:
    """These stages once more, for the padded answers without their padding."""
    return derived_stages(_UNPADDED, stages)


def _joined(
    routes: Sequence[tuple[Array, Array, dict[str, Array]]],
) -> tuple[Array, dict[str, Array]]:
    rows = np.concatenate([whole[own] for whole, own, _ in routes])
    order, answers = np.argsort(rows), joined_answers([own for *_, own in routes])
    return rows[order], {name: values[order] for name, values in answers.items()}


def joined_answers(parts: Sequence[dict[str, Array]]) -> dict[str, Array]:
    """The two routes' encoders may differ in width, so the narrower vectors are padded."""
    width = max(own["vector"].shape[1] for own in parts)
    parts = [own | {"vector": padded(own["vector"], width)} for own in parts]
    return {name: np.concatenate([own[name] for own in parts]) for name in parts[0]}
