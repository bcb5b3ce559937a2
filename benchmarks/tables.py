"""Rewrites the figures in the Markdown pages from `data/results/`, so that each is typed nowhere.

A page asks for the output of `def scenes()` with the lines `<!-- results: scenes -->` and `<!-- end -->`.
"""

import json
import re
from pathlib import Path
from typing import Any

from wsgic_lib.book import recorded
from wsgic_lib.metrics.report import figure, ladder_table, report, table
from wsgic_lib.viz import ablations, tables

ROOT = Path(__file__).parent.parent
_BLOCK = re.compile(r"(<!-- results: (.+?) -->\n).*?(<!-- end -->)", re.DOTALL)


def _method(results: dict[str, Any]) -> str:
    facts = [f"`{results['command']}`"]
    facts += [f"{results['split']} split, {results['photos']:,} photos"] if "split" in results else []
    facts += [f"seed {results['seed']}"] if "seed" in results else []
    return f"Measured by {'; '.join(facts)}; {results['hardware']}."


def headline() -> str:
    rows = []
    for name, label in {
        "aligned": "`aligned`",
        "aligned-greedy": "`aligned`, plain greedy",
        "pagnet": "`pagnet`, taught by `aligned`",
        "top-down": "`top-down`",
    }.items():
        results = recorded(f"{name}-flickr8k-entities-test")
        own, whole = (results["grounding"][boxes] for boxes in ("model", "whole_image"))
        found = [
            figure((own | results["captions"])[key], results["intervals"][key]) for key in ("cider", "f1_all", "f1_loc")
        ]
        rows.append([label, *found, f"{whole['f1_all']:.1f} / {whole['f1_loc']:.1f}"])
    return table(["Model", "CIDEr", "F1_all", "F1_loc", "Whole-image boxes"], rows)


def presence() -> str:
    return f"AUC: {recorded('aligned-coco-1k-test')['auc']:.3f}."


def quality() -> str:
    labels = json.loads((ROOT / "data" / "caption_quality.json").read_text())["labels"]
    return f"{sum(not entry['fault'] for entry in labels)} of {len(labels)} are grammatical and repeat nothing."


def ladder() -> str:
    results = recorded("ladder")
    return f"{ladder_table(results['ladder'])}\n\n{ladder_table(results['curve'], 'Bonus λ')}\n\n{_method(results)}"


def scores(name: str) -> str:
    return f"{report(recorded(name))}\n\n{_method(recorded(name))}"


def scenes() -> str:
    results = recorded("scenes")
    row = [results["seconds"], results["grounding"]["model"]["phrase_accuracy"], results["best_fixed_box"]]
    header = ["Seconds, from nothing to a model", "Boxes right", "The best fixed box"]
    return f"{table(header, [row])}\n\n{_method(results)}"


def relation_labels() -> str:
    results = recorded("relation-labels")
    columns = {"precision": "Precision", "recall": "Recall", "f1": "F1", "coverage": "Training photos with a label"}
    return f"{table(list(columns.values()), [[results[key] for key in columns]])}\n\n{_method(results)}"


def memory() -> str:
    results = recorded("memory")
    return f"{table(['Job', 'Peak (GB)'], list(results['gigabytes'].items()))}\n\n{_method(results)}"


def _short(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.1f}" if number >= 1 else f"{number:.2f}"


def speed(name: str) -> str:
    results, rows = recorded(name), []
    for row in results["rows"]:
        (ratio, *spread), equal = row["ratio"], row["ratio_in_float32"]
        times, peaks = (" / ".join(map(_short, row[key])) for key in ("milliseconds", "gigabytes"))
        ratios = [_short(ratio), " to ".join(map(_short, spread)), _short(equal[0]) if equal else ""]
        rows.append([row["job"], row["baseline"], *ratios, times, peaks])
    header = ["Job", "Baseline", "Times as fast", "Spread", "In float32", "Ours / its (ms)", "Peaks (GB)"]
    agreements = [f"- {row['job']}: {row['agreement']}." for row in results["rows"] if row["agreement"]]
    return "\n\n".join([table(header, rows), "\n".join(agreements), _method(results)])


def speed_headline() -> str:
    ratio = {(row["job"], row["baseline"]): row["ratio"][0] for row in recorded("speed")["rows"]}
    aligned, top_down = (ratio[f"Caption and boxes, `{name}`", "Faster R-CNN"] for name in ("aligned", "top-down"))
    return (
        f"On two CPU cores, `aligned` captions and boxes photos {aligned:.0f} times as fast as Faster R-CNN only finds "
        f"their objects, and `top-down` {top_down:.0f} times ([method](book/reference/speed.md))."
    )


def sizes() -> str:
    results, rows = recorded("sizes"), []
    for job, found in results["commands"].items():
        counts = " / ".join(f"{int(size):,}" for size in found)
        columns = ([size[key] for size in found.values()] for key in ("seconds", "gigabytes"))
        rows.append([job, counts, *(" / ".join(map(_short, column)) for column in columns)])
    calls = [[job, *(f"{taken:,.0f}" for taken in times)] for job, times in results["calls"].items()]
    header = ["Milliseconds, for a photo of", *(f"{size} megapixels" for size in results["megapixels"])]
    commands = table(["Whole process", "How many", "Seconds", "Peak (GB)"], rows)
    return "\n\n".join([commands, table(header, calls), _method(results)])


def chapters(name: str) -> str:
    results = recorded(name)
    rows = [[f"`{chapter}`", f"{taken:.0f}"] for chapter, taken in results["seconds"].items()]
    return f"{table(['Chapter', 'Seconds'], rows)}\n\n{_method(results)}"


def agent() -> str:
    return f"{tables.agent_table(recorded('agent'))}\n\n{_method(recorded('agent'))}"


def rewards() -> str:
    return f"{tables.rewards_table(recorded('rewards'))}\n\n{_method(recorded('rewards'))}"


def pagnet_ablations() -> str:
    results = recorded("pagnet-ablations")
    peak = max(variant["gigabytes"] for variant in results["variants"].values())
    memory = f"The most memory that any of these runs took, besides the mapped cache, was {peak:.1f} GB."
    return "\n\n".join([tables.captions_table(results), tables.boxes_table(results), memory, _method(results)])


def box_search() -> str:
    results, rows = recorded("box-search"), []
    for photos, row in results["batches"].items():
        together, singly = row["milliseconds"]["together"], row["milliseconds"]["one_at_a_time"]
        rows.append([photos, row["words"], together, singly, singly / together, row["same_boxes"]])
    header = ["Photos", "Words", "Together (ms)", "One at a time (ms)", "Ratio", "Same boxes"]
    return f"{table(header, rows)}\n\n{_method(results)}"


def ablation(*numbers: str) -> str:
    results = recorded("ablations")
    return "\n\n".join([*(ablations.ablation_table(results, number) for number in numbers), _method(results)])


def self_critical() -> str:
    results = recorded("self-critical")
    difference = results["reward"]["largest_difference"]
    parts = [ablations.self_critical_table(results), ablations.end_token_table(results)]
    parts.append(f"On 500 validation captions, the reward and pycocoevalcap's CIDEr-D differ by at most {difference}.")
    return "\n\n".join([*parts, _method(results)])


def fine_tune() -> str:
    return f"{ablations.scores_table(recorded('fine-tune')['models'])}\n\n{_method(recorded('fine-tune'))}"


def mistakes() -> str:
    results = recorded("mistakes")
    return "\n\n".join([tables.mistakes_table(results), tables.gender_table(results), _method(results)])


def scaling() -> str:
    results = recorded("scaling")
    rows = [[photos, size["seconds"], f"{size['gigabytes']:.2f}"] for photos, size in results["sizes"].items()]
    return f"{table(['Training photos', 'Seconds an epoch', 'Peak (GB)'], rows)}\n\n{_method(results)}"


def grading() -> str:
    results = recorded("grading")
    return (
        f"{results['submissions']} submissions of `{results['assignment']}`, three of which loop, crash or eat "
        f"memory, took {results['seconds']:.0f} seconds. A second run gave "
        f"{'the same' if results['same_twice'] else 'other'} marks. {_method(results)}"
    )


def refresh(text: str) -> str:
    def block(match: re.Match[str]) -> str:
        name, *arguments = match[2].split()
        return f"{match[1]}\n{globals()[name](*arguments)}\n\n{match[3]}"

    return _BLOCK.sub(block, text)


def pages() -> list[Path]:
    return [
        ROOT / "README.md",
        ROOT / "CONTRIBUTING.md",
        *ROOT.glob("book/**/*.md"),
        *ROOT.glob("wsgic_lib/pretrained/*/README.md"),
    ]


if __name__ == "__main__":
    for page in pages():
        page.write_text(refresh(page.read_text(encoding="utf-8")), encoding="utf-8")
