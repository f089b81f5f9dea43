"""The steps that give `fast` and `check` their multilingual parts, and those parts' figures."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from random import Random
from zlib import crc32

from pairlens.checking import judge, relevance, speech_acts
from pairlens.embedding import encoder, entailment
from pairlens.embedding.checkpoint import Checkpoint
from pairlens.evaluation import datasets
from pairlens.evaluation.datasets import Judged, Rated
from pairlens.evaluation.measures import Figure, graded, yes_or_no
from pairlens.models import gmm, regressor
from pairlens.models.folder import MULTILINGUAL, Model, open_model
from pairlens.recipes import router_of
from pairlens.stages.embed import lexicon_of
from pairlens.text.words import read_words
from pairlens.training import shipped
from pairlens.training.cards import multilingual_parts
from pairlens.training.check import measured
from pairlens.training.claims import Example
from pairlens.training.encoder import calibrate_encoder, centring, measure_ranges, write_pin
from pairlens.training.fitting import SEED, features_of, save_weights, similarities
from pairlens.training.judge import fit_linear_judge
from pairlens.training.regressor import fit_order, fit_regressor
from pairlens.training.relevance import fit_relevance
from pairlens.training.roles import fit_roles
from pairlens.training.steps import writes
from pairlens.training.written import written_answers

_FILES = ["config.json", "model.safetensors", "tokenizer.json"]
ENCODER = {
    "repository": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "revision": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "files": _FILES,
}
ENTAILMENT = {
    "repository": "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli",
    "revision": "8adb042d524ecd5c26d3e3ba0e3fbcf7e2d0864c",
    "files": _FILES,
}
# On the scale of STS: from where two texts say the same, and up to where they do not.
_SAME, _DIFFERENT = 4, 3
# Of an example that is no real answer of a language model.
_MADE_WEIGHT = 0.35
# The judge's log odds are shifted and sharpened, so that it fails as many claims as it should.
_SHIFT, _SHARPNESS = 0.6, 1.5


def has_data(data: Path) -> bool:
    return (data / "stsb-multi").is_dir() and (data / datasets.PAWS).is_file()


def translated(data: Path, split: str) -> list[dict[str, Rated]]:
    """Each pair of STS Benchmark by language. Of `train`, those that no figure is reported on."""
    english = datasets.stsb(data, split)
    kept = set(shipped.unreported(data, english) if split == "train" else english)
    versions = datasets.in_languages(data, f"stsb-multi/{split}") | {"en": english}
    return [
        {code: pairs[at] for code, pairs in versions.items()}
        for at, pair in enumerate(english)
        if pair in kept
    ]


def drawn(pairs: Sequence[dict[str, Rated]], mixed: bool, seed: int = SEED) -> list[Rated]:
    """Each pair in a random language, or in two of which one is often English."""
    draw, found = Random(seed), []
    for versions in pairs:
        first, second = draw.sample(sorted(versions.keys() - {"en"}), 2)
        second = draw.choice([second, "en"]) if mixed else first
        a, b = (first, second) if draw.random() < 0.5 else (second, first)
        found.append(versions[a]._replace(b=versions[b].b))
    return found


def prepare_encoder(folder: Path, texts: Sequence[str]) -> None:
    """For the multilingual encoder that the folder pins: its ranges and its adapter."""
    ranges, adapter = (folder / (MULTILINGUAL + part) for part in (encoder.RANGES, encoder.ADAPTER))
    for path in (ranges, adapter):
        save_weights({}, path)
    model = open_model(folder).multilingual
    lexicon = model.load(lexicon_of)
    calibrate_encoder(Checkpoint.read(model / encoder.PIN), lexicon, texts, ranges)
    vectors = encoder.Encoder(open_model(folder).multilingual).encode(read_words(texts, lexicon))
    save_weights(centring(vectors), adapter)


@writes(*encoder.PARTS, prefix=MULTILINGUAL)
def multilingual_encoder_step(folder: Path, data: Path) -> None:
    write_pin(folder / (MULTILINGUAL + encoder.PIN), ENCODER)
    prepare_encoder(folder, [pair.a for pair in drawn(translated(data, "train")[::6], True)])


@writes(gmm.PART, *regressor.PARTS, prefix=MULTILINGUAL)
def multilingual_regressor_step(folder: Path, data: Path) -> None:
    model, pairs = open_model(folder).multilingual, translated(data, "train")
    rated = [*drawn(pairs, False), *drawn(pairs, False, SEED + 1), *drawn(pairs, True, SEED + 2)]
    with multilingual_parts(folder) as parts:
        fit_regressor(parts, features_of(model, rated, "features"))
        fit_order(parts, features_of(model, datasets.paws(data, "train")[::4], "features"))


@writes(*speech_acts.PARTS, relevance.WEIGHTS, prefix=MULTILINGUAL)
def multilingual_roles_step(folder: Path, data: Path) -> None:
    """From English examples. The encoder carries what they teach to other languages."""
    model = open_model(folder).multilingual
    with multilingual_parts(folder) as parts:
        fit_roles(parts, model, data)
        fit_relevance(parts, model, data)


def as_claims(data: Path) -> list[Example]:
    """Rated pairs in other languages, each as a claim with its source."""
    pairs = translated(data, "train")
    rated = [*drawn(pairs[::9], True), *drawn(pairs[1::25], False)]
    rows = [
        Judged(a, [b], gold >= _SAME, "sts")
        for a, b, gold in rated
        if not _DIFFERENT < gold < _SAME
    ]
    return [Example(row, _MADE_WEIGHT) for row in rows]


def judged(data: Path) -> list[Example]:
    """Labelled claims are English. Rated pairs add other languages, alone and mixed."""
    real = [row for row in datasets.grounded(data, "ragtruth/train") if row.group != "Data2txt"]
    rows = [row for row in real if not row.passed][::4] + [row for row in real if row.passed][::40]
    rows += datasets.grounded(data, "expertqa/dev")[::5]
    found = [Example(row, 1) for row in rows] + as_claims(data)
    found += [Example(row, _MADE_WEIGHT) for row in written_answers()[::3]]
    return sorted(found, key=lambda example: example.row.against)


@writes(*entailment.PARTS, prefix=MULTILINGUAL)
def multilingual_entailment_step(folder: Path, data: Path) -> None:
    write_pin(folder / (MULTILINGUAL + entailment.PIN), ENTAILMENT)
    pairs = drawn(translated(data, "train")[::12], True)
    premises = (
        " ".join(pair.a for pair in pairs[at : at + 1 + at % 9]) for at in range(len(pairs))
    )
    asked = [(premise, pair.b) for premise, pair in zip(premises, pairs, strict=True)][::4]
    network = entailment.Entailment(open_model(folder).multilingual)
    with multilingual_parts(folder) as parts:
        measure_ranges(network.checkpoint, network.token_ids(asked), parts / entailment.RANGES)


@writes(judge.LINEAR, prefix=MULTILINGUAL)
def multilingual_judge_step(folder: Path, data: Path) -> None:
    with multilingual_parts(folder) as parts:
        fit_linear_judge(parts, open_model(folder).multilingual, judged(data), _SHIFT, _SHARPNESS)


def _beside_cosine(model: Model, dataset: str, pairs: Sequence[Rated], metric: str) -> list[Figure]:
    """Rows take their own routes, as a user's do."""
    scored, measure = (
        similarities(model, pairs, router_of(model)),
        yes_or_no if metric == "auc" else graded,
    )
    ours = measure(scored["similarity"], scored["gold"])[metric]
    cosine = measure(scored["cosine"], scored["gold"])[metric]
    return [Figure(model.name, dataset, metric, ours), Figure("cosine", dataset, metric, cosine)]


def fast_figures(folder: Path, data: Path) -> list[Figure]:
    if not has_data(data):
        return []
    model, sets = open_model(folder), datasets.in_languages(data, "stsb-multi/test")
    sets["mixed"] = drawn(translated(data, "test"), True)
    found = [
        f
        for code, own in sets.items()
        for f in _beside_cosine(model, f"stsb-{code}", own, "pearson")
    ]
    for code, own in (
        datasets.in_languages(data, "pawsx/dev").items() if (data / "pawsx").is_dir() else ()
    ):
        found += _beside_cosine(model, f"pawsx-{code}", own[::4], "auc")
    return found


def memerag(data: Path, split: str) -> list[Judged]:
    """Its sentences outside English, in a `dev` and a `test` half by question."""
    return [
        row
        for row in datasets.grounded(data, "memerag/half")
        if row.group != "en" and crc32((row.question or "").encode()) // 2 % 2 == (split == "test")
    ]


def check_figures(folder: Path, data: Path) -> list[Figure]:
    if not (data / "memerag").is_dir():
        return []
    return list(measured(open_model(folder), "memerag-test", memerag(data, "test"), "source"))


FAST_STEPS = (multilingual_encoder_step, multilingual_regressor_step)
CHECK_STEPS = (multilingual_roles_step, multilingual_entailment_step, multilingual_judge_step)
