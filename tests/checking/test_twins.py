"""The twins that train the network are rightly labelled, and give nothing away."""

import json
import re

import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline

from pairlens.training import written
from pairlens.training.generated import generated_twins


def answers(twins):
    return [answer for pair in twins for answer in (pair.faithful, pair.wrong)]


def test_generated_twins_are_the_same_each_time():
    assert len(generated_twins(101)) == 101
    assert generated_twins(101) == generated_twins(200)[:101]


def test_permissions_agree_with_the_rule_as_it_is_worded():
    signs = {"at most|no more than|up to": (-1, 0), "less than|under": (-1,)}
    signs |= {"at least|no less than|a minimum of": (0, 1), "more than|over": (1,)}
    checked = 0
    for one in answers(generated_twins(2000)):
        source = one.against[0]
        if one.group != "applied" or re.search("free|costs|price| and you ", source):
            continue
        wording, limit = re.search(rf"\b({'|'.join(signs)}) \$?(\d+)", source).groups()
        number, unit = re.search(r"(\d+) ?(\w*)", one.question).groups()
        value = int(number) * 7 if unit == "weeks" else int(number) / (1000 if unit == "g" else 1)
        sign = (value > int(limit)) - (value < int(limit))
        met = any(sign in signs[key] for key in signs if wording in key.split("|"))
        allowed = met != bool(re.search("cannot|unless|not allowed", source))
        refuses = bool(re.search(r"can't|\bnot\b|unable", one.answer))
        assert one.passed == (allowed != refuses), one
        checked += 1
    assert checked > 500


def test_comparisons_agree_with_the_table():
    checked = 0
    for one in answers(generated_twins(2000)):
        claim = re.search(r"gives (\w+) (more|fewer) (\w+) than (\w+)", one.answer)
        if claim and one.against[0].startswith("["):
            first, way, column, second = claim.groups()
            cells = {next(iter(row.values())): row[column] for row in json.loads(one.against[0])}
            assert one.passed == ((cells[first] > cells[second]) == (way == "more")), one
            checked += 1
    assert checked > 30


@pytest.mark.parametrize("origin", ["written", "generated"])
def test_the_answer_alone_does_not_tell_its_label(origin):
    found = answers(written.twins("train") if origin == "written" else generated_twins(2000))
    texts, passed = [one.answer for one in found], [one.passed for one in found]
    sources = [" ".join(one.against) for one in found]
    model = make_pipeline(CountVectorizer(binary=True), LogisticRegression(solver="liblinear"))
    auc = cross_val_score(
        model, texts, passed, groups=sources, cv=GroupKFold(5), scoring="roc_auc"
    ).mean()
    model.fit(texts, passed)
    weights = zip(model[0].get_feature_names_out(), model[1].coef_[0], strict=True)
    telling = sorted(weights, key=lambda item: -abs(item[1]))[:10]
    report = f"AUC {auc:.3f}: " + ", ".join(f"{word} {weight:+.2f}" for word, weight in telling)
    print(report)
    assert auc < 0.65, report


def chunks(split):
    return {chunk for pair in written.twins(split) for chunk in pair.faithful.against}


def test_no_training_source_is_in_the_dev_twins():
    assert not chunks("train") & chunks("dev")


def test_no_training_source_is_in_the_shared_cases(shared):
    lines = (shared / "cases" / "twins.jsonl").read_text(encoding="utf-8").splitlines()
    held_out = {chunk for line in lines for chunk in json.loads(line)["source"]}
    assert held_out
    assert not chunks("train") & held_out
