"""What alignment shows of each word of a claim, and of the claim as a whole."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np

from pairlens.checking.claims import Assertion
from pairlens.checking.encoded import Encoded
from pairlens.checking.evidence import Match
from pairlens.checking.hours import Hours, wrong_hours
from pairlens.checking.passages import FieldValue, letter_grams
from pairlens.checking.source_numbers import source_number
from pairlens.ragged import Array
from pairlens.text.statement import Layout

Columns = dict[str, Array]

WORD_FEATURES = (
    # Of the word alone:
    "number name capital tag rarity lead_in place in_question approximate negator negated "
    "negated_later "
    # Whether it stands in the source, and whether in the same place as its neighbours:
    "count match contextual bigram_before bigram_after trigrams missing_run in_best in_evidence "
    "neighbours with_neighbours apart adjacent partner_contextual step_before step_after rival "
    "rival_number rival_name opposite source_negated negation_differs "
    # Against fields:
    "key_match key_neighbours field_value field_belies field_unknown outside_keys wrong_hours "
    # Of the words around it:
    "near_match near_contextual near_with_neighbours near_trigrams near_field_belies "
    "near_field_unknown near_wrong_hours match_before match_after contextual_before "
    "contextual_after field_belies_before field_belies_after field_unknown_before "
    "field_unknown_after wrong_hours_before wrong_hours_after"
).split()
CLAIM_FEATURES = (
    "coverage best_coverage any_coverage contextual_coverage word_overlap bigram_overlap "
    "trigram_overlap cosine top_cosine length passages missing_words missing_weight "
    "longest_missing missing_number missing_names least_number least_name mean_apart "
    "mean_adjacent negation_share negators opposites most_belied most_unknown hours_belied "
    "asked_share structured source_size is_heading chatter "
    # Of its place in the answer:
    "others_any_coverage others_trigram_overlap claims position coverage_before coverage_after"
).split()
SHORT_ANSWER_FEATURES = "nothing_else letter_overlap other_number in_passing".split()
# For a judge that cannot count on base forms, or on a source in the claim's language.
ANY_LANGUAGE_FEATURES = "letters_in_source translated".split()

MATCHED = 0.5
# A word's neighbours count for less by this factor with each word between.
_DECAY = 0.75
_MOST_CLAIMS = 20
_WINDOW = np.arange(-4, 5)


def _shifted(values: Array, by: int, fill: float) -> Array:
    moved = np.full(len(values), fill, float)
    if abs(by) < len(values):
        moved[max(-by, 0) : len(values) - max(by, 0)] = values[
            max(by, 0) : len(values) + min(by, 0)
        ]
    return moved


def _own_words(claim: Assertion, encoded: Encoded, question: Encoded) -> Columns:
    """What needs no source."""
    doc, forms = encoded.doc, encoded.forms
    starts = np.array([start for start, _ in doc.spans])
    pointer, language = np.zeros(len(forms), bool), forms[0].language
    for found in source_number(language).finditer(claim.reading):
        pointer |= (found.start() <= starts) & (starts < found.end())
    negated, asked = np.array(doc.negated), {form.key for form in question.forms}
    negator = np.array([at in doc.negation for at in range(len(forms))])
    # "Parking is not available" denies what stands before its negator.
    later = np.max([_shifted(negator, by, 0) for by in (1, 2, 3, 4)], axis=0)
    before = [form.normal for form in forms[:-1]]
    return {
        "content": np.array([form.content for form in forms]) & ~pointer,
        "number": np.array([form.number for form in forms]) & ~pointer,
        "name": np.array([at in doc.names for at in range(len(forms))]),
        "capital": np.array([form.text[0].isupper() for form in forms]),
        "tag": np.array([form.penn for form in forms]),
        "rarity": np.where(pointer, 0.01, encoded.weight),
        "lead_in": starts < len(claim.lead_in),
        "place": np.arange(len(forms)) / len(forms),
        "in_question": np.array([form.key in asked for form in forms]),
        "approximate": np.array([word in language.APPROXIMATORS for word in ("", *before)]),
        "negator": negator,
        "negated": negated,
        "negated_later": later,
    }


def _neighbours(own: Columns) -> Array:
    """For each word (rows), the share that each other content word has in its surroundings."""
    at = np.arange(len(own["content"]))
    near = _DECAY ** np.abs(at[:, None] - at) * (own["rarity"] * own["content"] + 1e-4)
    np.fill_diagonal(near, 0)
    return np.asarray(near / np.maximum(near.sum(axis=1, keepdims=True), 1e-9))


def _in_source(found: Match, own: Columns) -> Columns:
    """Whether each word stands in the source, alone and with the words beside it."""
    forms, source = found.claim.forms, found.source
    worded = [at for at, form in enumerate(forms) if not form.mark]
    keys = [forms[at].key for at in worded]
    bigrams, trigrams = np.zeros((2, len(forms))), np.zeros(len(forms))
    for n, gram in enumerate(pairwise(keys)):
        bigrams[0, worded[n + 1]] = bigrams[1, worded[n]] = gram in source.bigrams
        trigrams[worded[n : n + 3]] += tuple(keys[n : n + 3]) in source.trigrams
    best = found.strength.max(axis=1)
    missing = own["content"] & (best < MATCHED)
    run = np.zeros(len(forms))
    for is_missing, places in groupby(np.flatnonzero(own["content"]), missing.__getitem__):
        in_run = list(places)
        run[in_run] = len(in_run) * is_missing
    return {
        "count": np.log1p([source.counts[form.key] for form in forms]),
        "match": best,
        "contextual": found.contextual.max(axis=1),
        "bigram_before": bigrams[0],
        "bigram_after": bigrams[1],
        "trigrams": trigrams,
        "missing_run": run,
    }


def _in_place(found: Match, own: Columns, near: Array, evidence: Sequence[int]) -> Columns:
    """Whether each word stands where its neighbours do. A wrong value is often another's value."""
    source, strength, rows = found.source, found.strength, np.arange(len(near))
    local = found.by_passage @ near.T
    unit = np.searchsorted(found.units, source.of_unit.owner[found.words])
    around = np.vstack([local, np.zeros((len(found.units) - len(local), len(near)))])[unit].T
    partner = (strength + 0.6 * around + 0.3 * found.contextual).argmax(axis=1)
    window = np.clip(partner[:, None] + _WINDOW, 0, len(unit) - 1)
    beside = strength[:, window] * (unit[window] == unit[partner][:, None])
    content = np.flatnonzero(own["content"] & (strength[rows, partner] >= MATCHED))
    step = np.full((2, len(near)), np.nan)
    for first, second in pairwise(content):
        if unit[partner[first]] == unit[partner[second]]:
            step[0, second] = step[1, first] = partner[second] - partner[first]
    # What the passage that best fits a word's neighbours has, and the claim does not.
    fitting = unit == local.argmax(axis=0)[:, None]
    spare = fitting & (strength.max(axis=0) < 0.95)
    negated = source.negated[found.words]
    theirs = negated[partner]
    is_negated = own["negated"] > 0
    return {
        "in_best": found.by_passage[evidence[0]],
        "in_evidence": found.by_passage[list(evidence)].max(axis=0),
        "neighbours": local.max(axis=0),
        "with_neighbours": (local * found.by_passage).max(axis=0),
        "apart": local.max(axis=0) - (local * found.by_passage).max(axis=0),
        "adjacent": np.einsum("ik,ki->i", near, beside.max(axis=2)),
        "partner_contextual": found.contextual[rows, partner],
        "step_before": step[0],
        "step_after": step[1],
        "rival": (found.contextual * spare).max(axis=1),
        "rival_number": (spare & source.number[found.words]).any(axis=1) & own["number"],
        "rival_name": (spare & source.name[found.words]).any(axis=1) & own["capital"],
        "opposite": (found.opposed & spare).any(axis=1),
        "source_negated": theirs,
        "negation_differs": (is_negated != (theirs > 0)) * strength[rows, partner] * own["content"],
        **_in_fields(found, own, around),
    }


def _in_fields(found: Match, own: Columns, around: Array) -> Columns:
    """Whether each word names a field of the source, and what that field holds."""
    value = found.source.value[found.words]
    of_keys = found.strength * (value != FieldValue.NO_KEY)
    key = (of_keys + 0.4 * around * (of_keys > 0)).argmax(axis=1)
    strength = of_keys[np.arange(len(key)), key] * own["content"]
    held = np.where(strength >= 0.4, value[key], FieldValue.NO_KEY)
    denied = (own["negated"] > 0) | (own["negated_later"] > 0)
    belied = np.where(
        denied, (held == FieldValue.YES) | (held == FieldValue.OTHER), held == FieldValue.NO
    )
    return {
        "key_match": strength,
        "key_neighbours": around[np.arange(len(key)), key] * (held > 0),
        "field_value": held,
        "field_belies": belied * strength,
        "field_unknown": (held == FieldValue.UNKNOWN) * strength,
        "outside_keys": (found.strength * (value == FieldValue.NO_KEY)).max(axis=1),
    }


def describe(
    claim: Assertion,
    found: Match,
    evidence: Sequence[int],
    question: Encoded,
    hours: Hours,
) -> tuple[Columns, dict[str, float]]:
    """The features of each word, and those of the claim."""
    words = _own_words(claim, found.claim, question)
    near = _neighbours(words)
    words |= _in_source(found, words) | _in_place(found, words, near, evidence)
    words["wrong_hours"] = np.array(wrong_hours(found.claim.doc, hours))
    for name in ("match", "contextual", "with_neighbours", "trigrams"):
        words[f"near_{name}"] = near @ words[name]
    for name in ("match", "contextual", "field_belies", "field_unknown", "wrong_hours"):
        words[f"{name}_before"] = _shifted(words[name], -1, np.nan)
        words[f"{name}_after"] = _shifted(words[name], 1, np.nan)
    for name in ("field_belies", "field_unknown", "wrong_hours"):
        words[f"near_{name}"] = near @ words[name]
    words = {name: np.asarray(values, np.float32) for name, values in words.items()}
    return words, _of_claim(claim, found, evidence, words)


def _of_claim(
    claim: Assertion, found: Match, evidence: Sequence[int], words: Columns
) -> dict[str, float]:
    weights, content = words["rarity"] / words["rarity"].sum(), words["content"] > 0
    held, missing = words["count"] > 0, content & (words["match"] < MATCHED)
    worded = np.array([not form.mark for form in found.claim.forms])
    number, name = words["number"] > 0, words["name"] > 0
    features = {
        "coverage": weights @ words["in_evidence"],
        "best_coverage": weights @ words["in_best"],
        "any_coverage": weights @ words["match"],
        "contextual_coverage": weights @ words["contextual"],
        "word_overlap": weights @ held,
        "bigram_overlap": words["bigram_after"].sum() / (worded.sum() - 1)
        if worded.sum() > 1
        else weights @ held,
        "trigram_overlap": words["trigrams"].mean() / 3,
        "cosine": found.cosines[evidence[0]],
        "top_cosine": found.cosines.max(),
        "length": worded.sum(),
        "passages": len(evidence),
        "missing_words": missing.sum(),
        "missing_weight": words["rarity"] @ (missing & (words["in_question"] == 0)),
        "longest_missing": words["missing_run"].max(),
        "missing_number": (number & (words["match"] < 1)).any(),
        "missing_names": (name & (words["match"] < 1)).sum(),
        "least_number": words["with_neighbours"][number].min(initial=2),
        "least_name": words["with_neighbours"][name].min(initial=2),
        "mean_apart": weights @ words["apart"],
        "mean_adjacent": weights @ words["adjacent"],
        "negation_share": weights @ words["negation_differs"],
        "negators": words["negator"].sum(),
        "opposites": words["opposite"].sum(),
        "most_belied": words["field_belies"].max(),
        "most_unknown": words["field_unknown"].max(),
        "hours_belied": words["wrong_hours"].max(),
        "asked_share": weights @ words["in_question"],
        "structured": found.source.structured_share > 0.05,
        "source_size": np.log(min(len(found.source.forms), 2000)),
        "is_heading": claim.layout is Layout.HEADING,
        "chatter": claim.chatter,
    }
    features |= _in_any_language(found, evidence)
    return {name: float(value) for name, value in features.items()}


def _in_any_language(found: Match, evidence: Sequence[int]) -> dict[str, float]:
    source, forms = found.source, found.claim.forms
    chosen = source.of_unit.take(found.shortlist[list(evidence)]).values.tolist()
    theirs, grams = [source.forms[at] for at in chosen], letter_grams(forms)
    codes = {form.language.code for form in theirs} - {None}
    return {
        "letters_in_source": len(grams & source.letter_grams) / len(grams),
        "translated": bool(codes) and forms[0].language.code not in {None, *codes},
    }


def in_its_answer(claims: Sequence[dict[str, float]]) -> None:
    """Adds each claim's place among these, and how well the others are covered."""
    count = len(claims)
    coverage = [math.nan, *(own["any_coverage"] for own in claims), math.nan]
    totals = {
        name: sum(own[name] for own in claims) for name in ("any_coverage", "trigram_overlap")
    }
    others = count - 1 or math.nan
    for at, own in enumerate(claims):
        own |= {f"others_{name}": (total - own[name]) / others for name, total in totals.items()}
        own |= {"claims": min(count, _MOST_CLAIMS), "position": at / others}
        own |= {"coverage_before": coverage[at], "coverage_after": coverage[at + 2]}
