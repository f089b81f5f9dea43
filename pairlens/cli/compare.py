"""`pairlens compare`."""

from __future__ import annotations

import json
from argparse import Namespace

from pairlens.api import compare
from pairlens.models.trees import import_lightgbm_alone


def run(args: Namespace) -> int:
    import_lightgbm_alone()
    result = compare(args.a, args.b, model=args.model, workspace=args.workspace)
    if args.json:
        print(json.dumps(result.to_dict()))
    else:
        from pairlens.report.console import show

        show(result)
    return 0
