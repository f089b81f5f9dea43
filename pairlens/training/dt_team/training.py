"""The steps of `pairlens reproduce dt-team`. They share a draft folder, which is no model yet."""

from __future__ import annotations

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from sklearn.model_selection import KFold

from pairlens.embedding.word_vectors import WordVectors, load_vectors, vector_file
from pairlens.errors import InputError
from pairlens.evaluation.datasets import Rated, data_file
from pairlens.evaluation.measures import Figure
from pairlens.evaluation.nltk_data import require_nltk
from pairlens.models.folder import FORMAT, SIX_LAYERS, find_model, open_model
from pairlens.papers.dt_team import ppdb, recipe
from pairlens.papers.dt_team.networks import Hasher
from pairlens.papers.dt_team.runs import RUNS
from pairlens.ragged import Array
from pairlens.recipes import EXPLAINED
from pairlens.stages.canonical import feature_columns
from pairlens.text.english_lexicon import EnglishLexicon
from pairlens.text.words import read_words
from pairlens.training.cards import copy_parts, new_model, record_figures, update_card
from pairlens.training.dt_team import regressors
from pairlens.training.dt_team.data import Splits, distillation_text
from pairlens.training.dt_team.regressors import correlation
from pairlens.training.fitting import SEED, Columns, joined, rows_of, shards_of, teacher_vectors

DATA = {
    "tagger, chunker and aligner": "as in fast",
    "DSSM and CDSSM": "no labels: STS Benchmark's and iSTS's training text, and WordNet",
    "logistic models, GMM and regressor": "STS Benchmark, train; L2 penalties chosen on dev",
    "left out": "every sentence that stands in STS Benchmark's dev or test",
}
TEN_FOLD = "table1-10-fold"
# Section 5, Table 2 and section 4, for R1, R2 and R3.
_PUBLISHED = {
    "stsb-dev": (0.800, 0.822, 0.830),
    "stsb-test": (0.755, 0.787, 0.792),
    "sts2017": (0.8536, 0.8360, 0.8329),
    TEN_FOLD: (0.797, 0.816, 0.845),
}
_TABLE_3 = {"dssm": 0.8254, "ppdb_wa_pen_ua": 0.8273, "ppdb_wa": 0.8139, "cdssm": 0.8013}
_TABLE_3 |= {"dssm_lr": 0.8135, "overlap": 0.8048}


def check(data: Path, vectors: Path | None, paraphrases: Path | None) -> Splits:
    """Names whatever is missing before any work is done."""
    if not find_spec("torch"):
        raise InputError(
            "Training DSSM and CDSSM needs torch. Run `pip install '.[torch]'` in a clone of "
            "pairlens."
        )
    splits = Splits.read(data)
    if not paraphrases:
        data_file(data, ppdb.PAIR_LIST)
    require_nltk("corpora/wordnet")
    vector_file(vectors)
    return splits


def gather(draft: Path, vectors: Path | None, paraphrases: Path) -> None:
    """Puts the parts that need no training into the draft."""
    ppdb.save_ppdb(ppdb.read_ppdb(paraphrases), draft)
    WordVectors.of(load_vectors(vectors)).save(draft, recipe.VECTORS)
    copy_parts(find_model(SIX_LAYERS), EXPLAINED, draft)
    sources = {"word vectors": vector_file(vectors).name, "PPDB": paraphrases.name}
    update_card(draft, format=FORMAT, name="draft", recipe="dt-team", data=DATA | sources)


def teach(draft: Path, splits: Splits) -> tuple[list[str], Array]:
    texts = distillation_text(splits)
    return texts, teacher_vectors(open_model(draft), texts)


def fit_network(draft: Path, name: str, texts: Sequence[str], teacher: Array) -> None:
    from pairlens.training.dt_team.distil import distil

    words = read_words(texts, EnglishLexicon(draft))
    hasher = Hasher.fit(words)
    hasher.save(draft)
    distil(name, words, teacher, hasher, draft)


def measure(draft: Path, pairs: Sequence[Rated]) -> Columns:
    """The features that need no labels, the logistic models' rows, and `gold`."""
    stages = ["features", *(stage.name for stage in recipe.UNSUPERVISED)]
    return joined(
        [
            feature_columns(shard, *stages)
            | {f"{name}_rows": rows for name, rows in recipe.tuned_rows(shard).items()}
            | {"gold": gold}
            for shard, gold in shards_of(open_model(draft), pairs)
        ]
    )


def _figure(run: str, dataset: str, ours: float) -> Figure:
    return Figure(run, dataset, "pearson", ours, _PUBLISHED[dataset][list(RUNS).index(run)])


def fit_2017(draft: Path, splits: Splits) -> list[Figure]:
    """Table 2, the 10-fold figures and Table 3. The fit on Table 1's sets is not kept."""
    images, rest, test = (measure(draft, s) for s in (splits.images, splits.rest, splits.sts2017))
    strengths = regressors.choose_strengths(rest, images)
    train = regressors.fit_features(joined([images, rest]), strengths, draft)
    test, figures = regressors.with_features(test, draft), []
    for run, features in RUNS.items():
        own = {name: train[name] for name in (*features, "same_text", "gold")}
        found = np.empty(len(own["gold"]))
        for fitted, held in KFold(10, shuffle=True, random_state=SEED).split(found):
            model = regressors.fit_run(run, rows_of(own, fitted), draft)
            found[held] = model.predict(rows_of(own, held))
        tested = regressors.fit_run(run, own, draft).predict(test)
        figures.append(_figure(run, "sts2017", correlation(tested, test)))
        figures.append(_figure(run, TEN_FOLD, correlation(found, own)))
    for name in dict.fromkeys([*_TABLE_3, *RUNS["dt-r1"], *RUNS["dt-r3"]]):
        ours = correlation(test[name], test)
        figures.append(Figure(name, "sts2017", "pearson", ours, _TABLE_3.get(name)))
    return figures


def fit_benchmark(draft: Path, splits: Splits, out: Path) -> list[Figure]:
    """Writes the three models into `out`, and returns their figures on STS Benchmark."""
    train, dev, test = (measure(draft, s) for s in (splits.train, splits.dev, splits.test))
    train = regressors.fit_features(train, regressors.choose_strengths(train, dev), draft)
    tested = {"stsb-dev": dev, "stsb-test": test}
    tested = {name: regressors.with_features(columns, draft) for name, columns in tested.items()}
    figures, data = [], open_model(draft).card["data"]
    for run, features in RUNS.items():
        with new_model(out / run, "dt-team", data=data, seed=SEED, features=features) as folder:
            model = regressors.fit_run(run, train, draft)
            copy_parts(open_model(draft), (*EXPLAINED, *recipe.STAGES), folder)
            own = [_figure(run, n, correlation(model.predict(c), c)) for n, c in tested.items()]
            record_figures(folder, own)
        figures += own
    return figures
