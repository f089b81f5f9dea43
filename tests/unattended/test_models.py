"""`pairlens models`."""

import json
import subprocess


def test_an_export_gives_the_same_result_without_a_hub(machine, exported, cli):
    pair = "compare", "The valve is open", "The valve is not open", "--json"
    offline = subprocess.run(
        ["pairlens", *pair, "--model", exported], env=machine.env, capture_output=True, check=True
    )
    assert json.loads(offline.stdout) == cli(*pair).json
    assert machine.requests == []


def test_an_export_overwrites_nothing(cli, pairs_file):
    call = cli("models", "export", "fast", pairs_file.parent)
    assert call.status == 2 and "not an empty folder" in call.err


def test_the_list_shows_cards(cli):
    fast = next(card for card in cli("models", "list", "--json").json if card["name"] == "fast")
    assert (
        fast["shipped"]
        and f"{fast['figures']['stsb-test']['pearson']:.3f}" in cli("models", "list").out
    )
