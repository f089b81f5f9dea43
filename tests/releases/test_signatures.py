"""Released calls are still accepted. Add the names of each release here, and never remove one."""

import inspect
from argparse import _SubParsersAction
from operator import attrgetter
from pkgutil import resolve_name

import pytest

import pairlens
from pairlens.cli.main import build_parser

# The names before a star may be given by position, in this order.
FUNCTIONS = {
    "Index": "texts * ids also model workspace",
    "check": "frame a * source reference points question model workspace raw_text",
    "compare": "a b * question model workspace raw_text",
    "connect": "workspace",
    "dedupe": (
        "frame a * also id drop top duplicate_similarity ignore_flags model workspace raw_text"
    ),
    "evaluate": "frame a b * label question source reference points model workspace raw_text",
    "match": (
        "frame other * a b also id id_b top min_similarity duplicate_similarity ignore_flags "
        "model workspace raw_text"
    ),
    "score": "frame a b * question model workspace raw_text",
    "train": "frame a b * name label question group entailment replace model workspace raw_text",
    "verify": "answer * source reference points question model workspace raw_text",
    "Index.add": "texts * ids also",
    "Index.query": "text top * also min_similarity",
    "Index.save": "path",
    "Index.load": "path * model workspace",
}
ENTRY_POINTS = {
    "score-file": "pairlens.flows.score.score_file",
    "score-inbox": "pairlens.flows.inbox.score_inbox",
    "train-model": "pairlens.flows.train.train_model",
    "evaluate-model": "pairlens.flows.evaluate.evaluate_model",
    "check-file": "pairlens.flows.check.check_file",
}
PARAMETERS = {
    "score-file": (
        "path out model workspace a b id sheet delimiter header encoding shard_rows "
        "guard_formulas workers dask rows input_format raw_text b_file question review "
        "review_share"
    ),
    "score-inbox": (
        "inbox outbox model workspace a b id sheet delimiter header encoding quiet_seconds "
        "workers dask stall_seconds check source reference points question rows input_format "
        "raw_text"
    ),
    "train-model": (
        "path name label group replace model workspace a b id sheet delimiter header encoding "
        "workers dask rows input_format raw_text question entailment"
    ),
    "evaluate-model": (
        "path label out model workspace a b id sheet delimiter header encoding workers dask "
        "source reference points question rows input_format raw_text"
    ),
    "check-file": (
        "path out source reference points question model workspace a b id sheet delimiter header "
        "encoding shard_rows guard_formulas workers dask rows input_format raw_text b_file"
    ),
}
FLAGS = {
    "pairlens": "--version",
    "pairlens score": (
        "--a-file --b-file --out --format --json --no-formula-guard --shard-rows --fail-under "
        "--min-pass-rate --question --review --review-share --a --b --id --raw-text --sheet "
        "--rows --input-format --delimiter --encoding --header --no-header --model --device "
        "--workspace --workers --dask"
    ),
    "pairlens compare": "--question --json --raw-text --model --device --workspace",
    "pairlens check": (
        "--a-file --b-file --out --format --json --no-formula-guard --shard-rows --min-pass-rate "
        "--source --reference --points --question --a --b --id --raw-text --sheet --rows "
        "--input-format --delimiter --encoding --header --no-header --model --device --workspace "
        "--workers --dask"
    ),
    "pairlens verify": (
        "--source --reference --points --question --json --raw-text --model --device --workspace"
    ),
    "pairlens diff": (
        "--id --out --fail-if-worse --json --no-formula-guard --sheet --rows --input-format "
        "--delimiter --encoding --header --no-header --workspace"
    ),
    "pairlens inspect": (
        "--a-file --b-file --json --source --reference --points --question --a --b --id --label "
        "--raw-text --sheet --rows --input-format --delimiter --encoding --header --no-header "
        "--workspace"
    ),
    "pairlens sql": "--format --workspace",
    "pairlens train": (
        "--name --group --question --entailment --no-entailment --replace --json --a --b --id "
        "--label --raw-text --sheet --rows --input-format --delimiter --encoding --header "
        "--no-header --model --device --workspace --workers --dask"
    ),
    "pairlens evaluate": (
        "--out --json --source --reference --points --question --a --b --id --label --raw-text "
        "--sheet --rows --input-format --delimiter --encoding --header --no-header --model "
        "--device --workspace --workers --dask"
    ),
    "pairlens dedupe": (
        "--drop --out --format --also --top --duplicate-similarity --ignore-flags --json --a --b "
        "--id --raw-text --sheet --rows --input-format --delimiter --encoding --header "
        "--no-header --model --device --workspace --workers --dask --no-formula-guard"
    ),
    "pairlens match": (
        "--min-similarity --id-b --out --format --also --top --duplicate-similarity "
        "--ignore-flags --json --a --b --id --raw-text --sheet --rows --input-format --delimiter "
        "--encoding --header --no-header --model --device --workspace --workers --dask "
        "--no-formula-guard"
    ),
    "pairlens serve": (
        "--inbox --outbox --cron --port --check --source --reference --points --question --a --b "
        "--id --raw-text --sheet --rows --input-format --delimiter --encoding --header "
        "--no-header --model --device --workspace --workers --dask"
    ),
    "pairlens models list": "--json --workspace",
    "pairlens models export": "--workspace",
    "pairlens runs": "--json --workspace",
    "pairlens runs remove": "--workspace",
    "pairlens runs verify": "--workspace --json",
    "pairlens clean": "--dry-run --json --workspace",
    "pairlens ists align": "--out --chunked --domain --model --device --workspace",
    "pairlens ists evaluate": "--json",
    "pairlens datasets fetch": "--data --mirror --nltk-index --full-vectors",
    "pairlens reproduce": "--data --out --vectors --glove --ppdb --json --workspace",
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_takes_its_released_arguments(name):
    owner = pairlens.Index(["A text"]) if name.startswith("Index.") else pairlens
    signature = inspect.signature(attrgetter(name.removeprefix("Index."))(owner))
    first, _, keywords = (part.split() for part in FUNCTIONS[name].partition("*"))
    by_name = {each: each for each in first + keywords}
    assert signature.bind(**by_name).arguments == by_name
    assert signature.bind(*first, **{each: each for each in keywords}).arguments == by_name


@pytest.mark.parametrize("name", ENTRY_POINTS)
def test_a_deployment_takes_its_released_parameters(name):
    flow, released = resolve_name(ENTRY_POINTS[name]), set(PARAMETERS[name].split())
    assert flow.name == name
    assert released - set(flow.parameters.properties) == set()
    assert set(flow.parameters.required) <= {"path", "inbox", "outbox", "name"}


@pytest.mark.parametrize("command", FLAGS)
def test_a_command_takes_its_released_flags(command):
    parser = build_parser()
    for word in command.split()[1:]:
        (commands,) = (each for each in parser._actions if isinstance(each, _SubParsersAction))
        parser = commands.choices[word]
    accepted = {flag for action in parser._actions for flag in action.option_strings}
    assert set(FLAGS[command].split()) - accepted == set()
