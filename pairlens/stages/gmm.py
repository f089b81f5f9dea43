"""Stage: each pair's membership of the levels 0 to 5, and its expected level."""

from __future__ import annotations

import pyarrow as pa

from pairlens.models import gmm as method
from pairlens.models.folder import in_both_routes
from pairlens.stages.canonical import feature_columns, feature_table
from pairlens.stages.stage import PAIRS, Shard, Stage


def gmm(shard: Shard) -> pa.Table:
    """Gives each pair its membership of the levels 0 to 5."""
    mixture = shard.model.load(method.Mixture.load)
    return feature_table(shard, mixture.predict(feature_columns(shard, "features")))


STAGE = Stage("gmm", 1, gmm, (PAIRS, "features"), in_both_routes(method.PART), "features")
