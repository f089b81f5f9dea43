"""The steps that make `six-layers`, and the figures of a model that scores."""

from __future__ import annotations

import shutil
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from pairlens.embedding import encoder
from pairlens.embedding.backends import encoder_ranges
from pairlens.evaluation import datasets
from pairlens.evaluation.datasets import Aligned, Pair, Rated
from pairlens.evaluation.measures import Figure, graded, yes_or_no
from pairlens.evaluation.nltk_data import has_nltk
from pairlens.ists import align_lines
from pairlens.models import gmm, regressor
from pairlens.models.folder import SHIPPED, SIX_LAYERS, Model, open_model
from pairlens.similarity.alignment import chunks as aligner
from pairlens.similarity.flags import decision
from pairlens.text import chunker, english_lexicon, tagger, wordnet
from pairlens.text.english_lexicon import EnglishLexicon
from pairlens.training import flag_pairs, flags, lexicon
from pairlens.training.aligner import fit_aligner
from pairlens.training.chunker import fit_chunker, fit_tagger
from pairlens.training.encoder import MINILM, calibrate_encoder, write_pin
from pairlens.training.fitting import features_of, similarities
from pairlens.training.gold_links import ists_figures
from pairlens.training.regressor import fit_order, fit_regressor
from pairlens.training.steps import writes

DATA = {
    "tagger": "CoNLL-2000",
    "chunker and aligner": "SemEval-2016 Task 2, train",
    "flags": "NLI pairs of Bowman et al. and Kaushik et al. 2020, CANNOT, PAWS, STS Benchmark "
    "train, faithful sentences of RAGTruth and WiCE, right answers of "
    "SemEval-2013, made codes and signs, and word edits that the entailment model labelled",
    "GMM and regressor": "STS Benchmark, train",
    "word order": "PAWS-Wiki, three quarters of dev, split by sentence",
    "grader": "SciEntsBank and Beetle, train; for other languages SAF too",
    "left out": "every pair that stands in STS Benchmark's dev or test, or in the iSTS test sets",
}
_METRICS = ("pearson", "spearman", "auc")
# The best of each task's papers and rankings: DT_Team's R3, and the best iSTS run of 2016.
_PUBLISHED = {
    ("stsb-dev", "pearson"): 0.830,
    ("stsb-test", "pearson"): 0.792,
    ("ists-gold-mean", "type_score"): 0.6377,
    ("ists-sys-mean", "type_score"): 0.5523,
}


def unreported(data: Path, pairs: list[Pair]) -> list[Pair]:
    """The pairs that stand in no split that the shipped models are reported on."""
    reported = datasets.stsb(data, "dev"), datasets.stsb(data, "test"), datasets.ists(data, "test")
    return datasets.without(pairs, *reported)


@cache
def _aligned(data: Path) -> list[Aligned]:
    return unreported(data, datasets.ists(data, "train"))


def _packaged(folder: Path) -> Model:
    """The shipped model with the same encoder, whose parts stand in where data is missing."""
    return open_model(SHIPPED / ("fast" if (folder / encoder.STUDENT).exists() else SIX_LAYERS))


def check_data(data: Path) -> None:
    """Names a missing data set before any work is done."""
    _aligned(data)
    datasets.stsb(data, "train")


@writes(*english_lexicon.PARTS)
def lexicon_step(folder: Path, data: Path) -> None:
    lexicon.compile_tags(folder)
    if has_nltk("corpora/wordnet"):
        lexicon.compile_wordnet(folder)
    else:
        shutil.copy(SHIPPED / "fast" / wordnet.PART, folder)


@writes(encoder.PIN, encoder.RANGES)
def encoder_step(folder: Path, data: Path, pin: Mapping[str, Any] = MINILM) -> None:
    texts, checkpoint = (
        [pair.a for pair in _aligned(data)[::2]],
        write_pin(folder / encoder.PIN, pin),
    )
    calibrate_encoder(
        checkpoint, EnglishLexicon(folder), texts, folder / encoder_ranges(checkpoint)
    )


@writes(tagger.PART)
def tagger_step(folder: Path, data: Path) -> None:
    if has_nltk("corpora/conll2000"):
        fit_tagger(folder)
    else:
        shutil.copy(_packaged(folder) / tagger.PART, folder)


@writes(chunker.TREES, chunker.PROBE)
def chunker_step(folder: Path, data: Path) -> None:
    fit_chunker(folder, _aligned(data))


@writes(*decision.PARTS)
def flags_step(folder: Path, data: Path) -> None:
    if not flag_pairs.has_data(data):
        for part in decision.PARTS:
            shutil.copy(_packaged(folder) / part, folder)
        return
    model = open_model(folder)
    sources = flag_pairs.labelled_pairs(data, unreported(data, datasets.stsb(data, "train")))
    flags.fit_flags(folder, {n: flags.proposals_of(model, own) for n, own in sources.items()})


@writes(*aligner.PARTS)
def aligner_step(folder: Path, data: Path) -> None:
    fit_aligner(folder, _aligned(data))


@writes(gmm.PART, regressor.LINEAR, regressor.TREES, regressor.TYPICAL)
def regressor_step(folder: Path, data: Path, further: Sequence[Rated] = ()) -> None:
    rated = unreported(data, [*datasets.stsb(data, "train"), *further])
    fit_regressor(folder, features_of(open_model(folder), rated, "features"), large=bool(further))


@writes(regressor.ORDER)
def order_step(folder: Path, data: Path) -> None:
    if (data / datasets.PAWS).is_file():
        fit_order(folder, features_of(open_model(folder), datasets.paws(data, "train"), "features"))
    else:
        shutil.copy(_packaged(folder) / regressor.ORDER, folder)


STEPS = (
    lexicon_step,
    encoder_step,
    tagger_step,
    chunker_step,
    flags_step,
    aligner_step,
    regressor_step,
    order_step,
)


def figures(folder: Path, data: Path) -> list[Figure]:
    """A shipped model's figures; on Mohler and PAWS too, if they are there.

    `accurate` is fitted on dev and has the aligner of `six-layers`, so it is tested on neither.
    """
    model = open_model(folder)
    sets, whole = {"stsb-test": datasets.stsb(data, "test")}, model.recipe == "fast"
    if whole:
        sets["stsb-dev"] = datasets.stsb(data, "dev")
    if (data / datasets.MOHLER).is_file():
        sets["mohler"] = datasets.mohler(data)
    if (data / datasets.PAWS).is_file():
        sets["paws"] = datasets.paws(data, "test")
    systems = {model.name: "similarity"}
    if whole:
        systems["cosine"] = "cosine"
    found = []
    for dataset, pairs in sets.items():
        scored = similarities(model, pairs)
        measure = yes_or_no if dataset == "paws" else graded
        for name, column in systems.items():
            values = measure(scored[column], scored["gold"])
            found += [Figure(name, dataset, m, values[m]) for m in _METRICS if m in values]
    measured_on = all((data / name).is_file() for name in (datasets.MRPC, datasets.QUORA))
    if whole and measured_on and flag_pairs.has_data(data):
        found += flags.figures(folder, data)
    if whole:
        tested = datasets.ists(data, "test")
        found += ists_figures(model.name, lambda a, b, c, _: align_lines(model, a, b, c), tested)
    return [
        f._replace(published=_PUBLISHED.get(f[1:3])) if f.model == model.name else f for f in found
    ]
