"""Cache keys. A key names a table by all that went into it, and is known before the table is."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable

from pairlens.models.folder import Model
from pairlens.stages.stage import PAIRS, Stage

Keys = dict[str, str]


def key_of(*parts: object) -> str:
    """A 128-bit hash of JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def stage_keys(pairs_key: str, stages: Iterable[Stage], model: Model) -> Keys:
    """The key of each table of a shard, from the key of its texts."""
    keys = {PAIRS: pairs_key}
    for stage in stages:
        keys[stage.name] = key_of(
            stage.name,
            stage.version,
            {name: keys[name] for name in stage.needs},
            {part: model.digest(part) for part in stage.parts},
        )
    return keys
