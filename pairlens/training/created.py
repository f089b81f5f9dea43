"""The steps that fit a model to other networks than the shipped ones.

A new encoder's word vectors are mapped onto those that the tagger, the aligner and the judge know.
So only that map and the regressor are fitted. A new entailment model gets a linear judge.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from pairlens.checking import speech_acts
from pairlens.embedding import encoder, entailment, tuned
from pairlens.embedding.checkpoint import INT8, Checkpoint
from pairlens.embedding.encoder import Encoder
from pairlens.evaluation import datasets
from pairlens.evaluation.datasets import Judged, Rated
from pairlens.evaluation.measures import Figure, graded
from pairlens.models.folder import MULTILINGUAL, Model, find_model, open_model
from pairlens.ragged import Array
from pairlens.stages.embed import lexicon_of
from pairlens.text.generic_lexicon import GenericLexicon
from pairlens.text.words import read_words
from pairlens.training import check, multilingual, shipped
from pairlens.training.cards import multilingual_parts
from pairlens.training.claims import Example
from pairlens.training.encoder import calibrate_encoder, linear_map, measure_ranges
from pairlens.training.fitting import features_of, save_weights, similarities
from pairlens.training.judge import fit_linear_judge
from pairlens.training.pretrained import Pretrained, misfit_named
from pairlens.training.regressor import fit_regressor
from pairlens.training.written import written_answers

DATA = {
    "as in six-layers and check": "all but the networks, the adapter, the regressor and the judge",
    "adapter and regressor": "STS Benchmark, train",
    "judge": "SummEdits, evaluation; FEVER-Symmetric; NLI pairs; model-labelled answers",
}
# A network that matches these with each other reads other languages too.
_TRANSLATIONS = {
    "The dog sleeps under the table.": ("Собака спит под столом.", "狗在桌子底下睡觉。"),
    "Prices rose last year.": ("В прошлом году цены выросли.", "去年物价上涨了。"),
    "She is reading a book.": ("Она читает книгу.", "她正在看书。"),
    "It is raining in the city.": ("В городе идёт дождь.", "城里正在下雨。"),
}
# Sentence vectors are centred if their mean is longer than this. Some encoders' all point one way.
_OFF_CENTRE = 0.3


def check_data(data: Path, judges: bool) -> None:
    """Names a missing data set before any work is done."""
    shipped.check_data(data)
    if judges:
        _judged(data)


def _route(folder: Path, prefix: str) -> Model:
    return open_model(folder).multilingual if prefix else open_model(folder)


def _matches_translations(scores: Array) -> bool:
    """`scores` are of each foreign sentence with each English one."""
    best = np.reshape(scores, (len(_TRANSLATIONS), 2, -1)).argmax(axis=2)
    return bool((best == np.arange(len(best))[:, None]).all())


def _probes() -> list[tuple[str, str]]:
    return [(own, to) for both in _TRANSLATIONS.values() for own in both for to in _TRANSLATIONS]


def encoder_step(folder: Path, data: Path, network: Pretrained) -> None:
    rated = shipped.unreported(data, datasets.stsb(data, "train"))
    rated = rated if network.pin["backend"] == INT8 else rated[::2]
    with misfit_named(network.pin["repository"]):
        _fit_to_encoder(folder, "", network, rated)
    texts = [text for pair in _probes() for text in pair]
    vectors = (
        Encoder(open_model(folder)).encode(read_words(texts, GenericLexicon(lambda _: []))).sentence
    )
    if _matches_translations(np.einsum("ij,ij->i", vectors[::2], vectors[1::2])):
        if multilingual.has_data(data):
            pairs = multilingual.translated(data, "train")
            rated = multilingual.drawn(pairs[::2], False) + multilingual.drawn(pairs[1::2], True)
        _fit_to_encoder(folder, MULTILINGUAL, network, rated)


def _fit_to_encoder(folder: Path, prefix: str, network: Pretrained, rated: Sequence[Rated]) -> None:
    known = find_model("check").multilingual if prefix else find_model("check")
    texts, lexicon = [pair.a for pair in rated[::2]], known.load(lexicon_of)
    checkpoint = network.install(folder / (prefix + encoder.PIN))
    ranges, adapter = (folder / (prefix + part) for part in (encoder.RANGES, encoder.ADAPTER))
    for path in (ranges, adapter):
        save_weights({}, path)
    if checkpoint.backend == INT8:
        calibrate_encoder(checkpoint, lexicon, texts[::5], ranges)
    words = read_words(texts, lexicon)
    ours, theirs = Encoder(_route(folder, prefix)).encode(words), known.load(Encoder).encode(words)
    # Each word counts a few times at most, or the commonest would decide the map.
    order = np.argsort(words.form, kind="stable")
    kept = order[np.arange(len(order)) - np.searchsorted(words.form[order], words.form[order]) < 4]
    maps = {
        f"{depth}.{name}": values
        for depth in encoder.DEPTHS
        for name, values in linear_map(
            getattr(ours, depth)[kept], getattr(theirs, depth)[kept]
        ).items()
    }
    if np.linalg.norm(mean := ours.sentence.mean(axis=0)) > _OFF_CENTRE:
        maps["sentence.mean"] = mean
    save_weights(maps, adapter)
    sentences = Encoder(_route(folder, prefix)).adapted("sentence", ours.sentence)
    _adapt_roles(
        known, linear_map(sentences, theirs.sentence), folder / (prefix + speech_acts.WEIGHTS)
    )
    features = features_of(_route(folder, prefix), rated, "features")
    with multilingual_parts(folder) if prefix else nullcontext(folder) as parts:
        fit_regressor(parts, features)


def _adapt_roles(known: Model, of_sentences: dict[str, Array], path: Path) -> None:
    """Sentence vectors stay the encoder's own, so their map goes into the roles' weights."""
    stored, matrix = load_file(known / speech_acts.WEIGHTS), of_sentences["matrix"]
    of_sentence, rest = np.split(stored["weights"], [matrix.shape[1]])
    shift = (of_sentences["bias"] - of_sentences["mean"] @ matrix) @ of_sentence
    weights = np.vstack([matrix @ of_sentence, rest])
    save_weights({"weights": weights, "bias": stored["bias"] + shift}, path)


def _judged(data: Path) -> list[Example]:
    rows = written_answers()[::2] + datasets.summedits(data, "evaluation")[::3]
    rows += [Judged(a, [b], not gold, "fever") for a, b, gold in datasets.fever(data, "dev")[::7]]
    inferred = datasets.nli(data, "base-train")[::80]
    rows += [Judged(h, [p], label == "entailment", "nli") for p, h, label in inferred if p and h]
    return sorted((Example(row, 1) for row in rows), key=lambda example: example.row.against)


def entailment_step(folder: Path, data: Path, network: Pretrained) -> None:
    with misfit_named(network.pin["repository"]):
        _fit_to_entailment(folder, "", network, data)
    read = open_model(folder).load(entailment.Entailment).judge(_probes())[:, 0]
    if _matches_translations(read) and np.sort(read)[-2 * len(_TRANSLATIONS)] > 0.5:
        _fit_to_entailment(folder, MULTILINGUAL, network, data)


def _fit_to_entailment(folder: Path, prefix: str, network: Pretrained, data: Path) -> None:
    checkpoint: Checkpoint = network.install(folder / (prefix + entailment.PIN))
    for part in (
        () if prefix else (*tuned.PARTS, tuned.REPLY_ADAPTERS, tuned.POINT_ADAPTERS)
    ):  # They fit ours only.
        (folder / part).unlink(missing_ok=True)
    save_weights({}, ranges := folder / (prefix + entailment.RANGES))
    given = _judged(data)
    if checkpoint.backend == INT8:
        pairs = [(" ".join(own.row.against)[:600], own.row.answer[:250]) for own in given[::10]]
        tokens = entailment.Entailment(_route(folder, prefix)).token_ids(pairs + _probes())
        measure_ranges(checkpoint, tokens, ranges)
    if prefix and multilingual.has_data(data):
        given += [example._replace(weight=1) for example in multilingual.as_claims(data)]
    with multilingual_parts(folder) if prefix else nullcontext(folder) as parts:
        fit_linear_judge(parts, _route(folder, prefix).following("check"), given)


def figures(folder: Path, data: Path, scores: bool, judges: bool) -> list[Figure]:
    """On STS Benchmark's test split, and on a sample of SummEdits's."""
    model, found = open_model(folder), list[Figure]()
    if scores:
        scored = similarities(model, datasets.stsb(data, "test"))
        for name, column in ((model.name, "similarity"), ("cosine", "cosine")):
            pearson = graded(scored[column], scored["gold"])["pearson"]
            found.append(Figure(name, "stsb-test", "pearson", pearson))
    if judges:
        rows = datasets.summedits(data, "test")[::10]
        measured = check.measured(model.following("check"), "summedits-test", rows, "source")
        found += [f for f in measured if f.dataset == "summedits-test" and f.metric == "auc"]
    return found
