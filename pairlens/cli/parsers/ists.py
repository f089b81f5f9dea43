"""The arguments of `pairlens ists`."""

from pairlens.cli.parsers import options


def declare(commands: options.Commands) -> None:
    summary = "SemEval's interpretable STS: align chunks, or score alignments"
    parent = commands.add_parser("ists", help=summary, description=f"{summary}.")
    actions = parent.add_subparsers(title="commands", metavar="COMMAND", required=True)

    align = options.command(actions, "align", "ists:align", "align two line files into a .wa file")
    align.add_argument("sent1", metavar="SENT1", help="tokenised sentences, one on each line")
    align.add_argument("sent2", metavar="SENT2", help="their partners, line by line")
    align.add_argument("--out", required=True, metavar="X.wa", help="the file to write")
    align.add_argument("--chunked", action="store_true", help="the lines hold [ given chunks ]")
    domains = "headlines, images or answers-students"
    align.add_argument("--domain", metavar="NAME", help=f"for FBK's models: {domains}")
    options.add_model(align)

    evaluate = options.command(actions, "evaluate", "ists:evaluate", "score a .wa file")
    evaluate.add_argument("gold", metavar="GOLD.wa")
    evaluate.add_argument("system", metavar="SYSTEM.wa")
    options.add_json(evaluate, "the figures")
