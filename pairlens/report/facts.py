"""Figures in plain words, for the terminal and for the pages alike."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from pairlens.jobs.second_opinion import failure_note
from pairlens.report.terminal import counted


def check_facts(summary: Mapping[str, Any]) -> dict[str, str | None]:
    def counts(name: str) -> str:
        return ", ".join(f"{count:,} {kind}" for kind, count in summary[name].items())

    if not summary["rows"]:
        return {"rows": "0 (no rows)"}
    unchecked = summary["rows"] - summary["status"].get("ok", 0)
    cited = "{citations_right:,} of {citations_total:,} right: {citation_rate:.1%}"
    relevant = "{relevance:.2f} on average, {off_topic:,} off topic"
    passed = "{passed:,} of {rows:,}: {pass_rate:.1%}".format_map(summary)
    return {
        "rows": f"{summary['rows']:,} ({counts('status')})",
        "passed": passed + " (95% interval {:.1%} to {:.1%})".format(*summary["interval"]),
        "unsure": _unsure(summary),
        **_diagnosis(summary),
        "claims": counts("claims") or "none",
        "citations": cited.format_map(summary) if summary["citations_total"] else None,
        "relevance": None if summary["relevance"] is None else relevant.format_map(summary),
        "refusals": f"{summary['refused']:,}" if summary["refused"] else None,
        "not checked": f"{unchecked:,}, which count as failed" if unchecked else None,
        **judge_facts(summary),
    }


def judge_facts(summary: Mapping[str, Any]) -> dict[str, str | None]:
    if not (own := summary.get("judge")):
        return {}
    told = "{model}: {sent:,} sent, {cached:,} cached, {decided:,} decided, {failed:,} failed"
    told += " or were not sent" if own["server_failed"] and own["failed"] > own["sent"] else ""
    told += ", {over_limit:,} over the limit" if own["over_limit"] else ""
    told += (
        "; {evidence_only:,} too long, and read by evidence alone" if own["evidence_only"] else ""
    )
    return {
        "judge": told.format_map(own),
        "decided": "of {labelled:,} rows, the judge has {right:,} right, and pairlens alone "
        "{right_without:,}".format_map(own)
        if own.get("labelled")
        else None,
        "tokens": "{prompt_tokens:,} read, {completion_tokens:,} written".format_map(own),
        "warning": failure_note(own),
    }


def _unsure(summary: Mapping[str, Any]) -> str:
    unsure, rows, rate = summary["unsure"], summary["rows"], summary["sure_pass_rate"]
    if not unsure:
        return "none"
    told = f"{unsure:,} of {rows:,}: {unsure / rows:.1%}"
    sure = summary["status"]["ok"] - unsure
    return f"{told}. Of the {counted(sure, 'sure row')}, {rate:.1%} pass" if sure else told


def _diagnosis(summary: Mapping[str, Any]) -> dict[str, str]:
    if "faults" not in summary:
        return {}
    meanings = {
        "grounded": "of the answers follow from their sources",
        "correct": "of the answers say what their reference says",
        "context_recall": "of a reference's claims are in the sources, on average",
    }
    faults = "{retrieval:,} from retrieval, {generation:,} from generation"
    return {"failures": faults.format_map(summary["faults"])} | {
        name.replace("_", " "): f"{summary[name]:.1%} {meaning}"
        for name, meaning in meanings.items()
        if summary[name] is not None
    }


def _moved(name: str, own: Mapping[str, Any]) -> str:
    low, high = own["interval"]
    told = "down" if high < 0 else "up" if low > 0 else "no clear change"
    style = ".2f" if name == "relevance" else ".1%"
    return f"{own['old']:{style}} to {own['new']:{style}}: {told}"


def _support(own: Mapping[str, Any]) -> str:
    told = "{old:.3f} to {new:.3f} on average: {change:+.3f}".format_map(own)
    return told + " (95% interval {:+.3f} to {:+.3f})".format(*own["interval"])


def change_facts(summary: Mapping[str, Any]) -> dict[str, str | None]:
    low, high = summary["interval"]
    if summary["measure"] == "pass_rate":
        level = "{old:.1%} to {new:.1%}".format_map(summary)
        change = f"{summary['change']:+.1%} (95% interval {low:+.1%} to {high:+.1%})"
    else:
        level = "{old:.3f} to {new:.3f}".format_map(summary)
        change = f"{summary['change']:+.3f} (95% interval {low:+.3f} to {high:+.3f})"
    only_old, only_new = summary["only_old"], summary["only_new"]
    left_out = f"{counted(only_old, 'row')} only in the old file, {only_new:,} only in the new"
    unclear = "no clear change: chance could explain it"
    return {
        "rows": "{rows:,} ({better:,} better, {worse:,} worse)".format_map(summary),
        summary["measure"].replace("_", " "): level,
        "change": change,
        "support": _support(summary["support"]) if "support" in summary else None,
        "result": "worse" if summary["regressed"] else "better" if low > 0 else unclear,
        **{
            name.replace("_", " "): _moved(name, own)
            for name, own in summary.get("moved", {}).items()
        },
        "left out": left_out if only_old + only_new else None,
    }


def decided(in_use: Mapping[str, float]) -> str:
    return (
        "At its own threshold, a probability of {threshold:.3f}, the model gets {yes_right:.0%} "
        "of the yes rows right and {no_right:.0%} of the no rows."
    ).format_map(in_use)


def reviewed(curve: Sequence[Mapping[str, float]], tolerance: float | None) -> str:
    (every, *rests), right = curve, f"within {tolerance:g} of yours" if tolerance else "right"
    shares, rights = (" / ".join(f"{r[key]:.0%}" for r in rests) for key in ("share", "accuracy"))
    return (
        f"{every['accuracy']:.0%} of the grades are {right}, at a mean confidence of "
        f"{every['confidence']:.0%}. Review the least sure {shares}, and {rights} of the rest are."
    )


def set_aside(found: Mapping[str, Any]) -> str:
    told = "{accuracy:.1%} of the verdicts are right.".format_map(found)
    if not found["unsure"] or found["sure_accuracy"] is None:
        return f"{told} {'All are' if found['unsure'] else 'None is'} unsure."
    return told + (
        " Set aside the {unsure:,} unsure ({unsure_share:.1%}), and {sure_accuracy:.1%} of the "
        "rest are. Setting aside as many nearest the threshold gives {margin_accuracy:.1%}."
    ).format_map(found)


def scorers_of(found: Mapping[str, Any]) -> dict[str, Mapping[str, Any]]:
    """The figures of the model, and of its baseline."""
    baselines = {"bare cosine": "cosine", "word overlap": "word_overlap"}
    baselines["always the commonest"] = "commonest"
    return {f"model {found['model']}": found} | {
        name: found[key] for name, key in baselines.items() if key in found
    }
