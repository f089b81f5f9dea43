"""Section 2.3 and Figure 1: the network's topology, and a trained one at work without torch."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file
from scipy.special import expit

from pairlens.ragged import Array, project
from pairlens.records import RELATIONS, Folder

PART = "network.safetensors"
WIDTH = 250
# The layers from the input to each classifier's softmax, and the classes of that.
PATHS = {
    "alignment": ("L1", "L2", "L3a", "alignment"),
    "relation": ("L1", "L2", "L3b", "L4b", "relation"),
    "strength": ("L1", "L2", "L3b", "L4a", "strength"),
}
CLASSES = {"alignment": 2, "relation": len(RELATIONS), "strength": 6}

# Arrays named as in `L1.weight` and `L1.bias`.
Weights = dict[str, Array]


class Odds(NamedTuple):
    """Each classifier's log odds, a row for each chunk pair."""

    alignment: Array
    relation: Array
    strength: Array


def classify(weights: Weights, features: Array) -> Odds:
    def through(layer: str, values: Array) -> Array:
        return np.asarray(project(values, weights[f"{layer}.weight"]) + weights[f"{layer}.bias"])

    hidden: dict[str, Array] = {}
    odds = {}
    for task, path in PATHS.items():
        values = features
        for layer in path[:-1]:
            if layer not in hidden:
                hidden[layer] = expit(through(layer, values))
            values = hidden[layer]
        odds[task] = through(task, values)
    return Odds(**odds)


# A model has one network under this name, or one under each domain's.
SHARED = "all"
Networks = dict[str, Weights]


def for_domain(networks: Networks, domain: str) -> Weights:
    return networks[domain if domain in networks else SHARED]


def flattened(networks: Networks) -> Weights:
    return {f"{of}/{name}": array for of, one in networks.items() for name, array in one.items()}


def load_networks(folder: Folder) -> Networks:
    networks: Networks = {}
    for key, array in load_file(folder / PART).items():
        of, name = key.split("/")
        networks.setdefault(of, {})[name] = array
    return networks
