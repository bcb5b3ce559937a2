"""Says what a folder holds, and what is wrong with it."""

from collections import defaultdict
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

from tqdm.auto import tqdm

from wsgic_lib.data.captioned import Captioned
from wsgic_lib.data.datasets import Source, open_dataset
from wsgic_lib.data.photos import find_photos, open_photo
from wsgic_lib.data.reading import read_photos
from wsgic_lib.data.records import Dataset
from wsgic_lib.data.splits import SPLITS
from wsgic_lib.errors import InputError


@dataclass
class Findings:
    format: str
    split_by: str
    splits: dict[str, dict[str, int]] = field(default_factory=dict)  # of each: its photos, captions and boxed words
    problems: list[str] = field(default_factory=list)  # these would stop training, or make its scores wrong
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        lines = [f"This is {self.format}, split by {self.split_by}."]
        for split, counts in self.splits.items():
            lines.append(f"{split:>7}: {', '.join(f'{n:,} {what}' for what, n in counts.items()).replace('_', ' ')}")
        lines += [f"note: {note}" for note in self.notes] + [f"problem: {problem}" for problem in self.problems]
        return "\n".join(lines + ["No problems."] * (not self.problems))


def _fingerprint(photo: Path) -> tuple[Path, bytes]:
    return photo, sha256(open_photo(photo).tobytes()).digest()


def _boxed_words(dataset: Dataset, split: str, findings: Findings) -> list[str]:
    try:
        return [m.label for reference in dataset.references(split) for c in reference.captions for m in c.mentions]
    except InputError as error:
        findings.problems.append(f"{split} cannot be scored: {error}")
        return []


def check(data: Source, progress: bool = True) -> Findings:
    """Decodes every photo. A folder that cannot be opened at all raises InputError."""
    dataset = open_dataset(data)
    findings, photos, named = Findings(dataset.format, dataset.split_by), [], set()
    for split in SPLITS:
        try:
            found = {id: (dataset.photo(id), len(dataset.captions(id))) for id in dataset.ids(split)}
        except InputError as error:
            (findings.problems if dataset.has(split) else findings.notes).append(str(error))
            continue
        missing = [f"{id} ({split}): no such photo" for id, (photo, _) in found.items() if not photo]
        findings.problems += missing
        photos += [(photo, split) for photo, _ in found.values() if photo]
        boxed = [] if missing else _boxed_words(dataset, split, findings)
        named.update(boxed)
        findings.splits[split] = {
            "photos": len(found),
            "captions": sum(count for _, count in found.values()),
            "boxed_words": len(boxed),
        }
    paths, copies = list(dict.fromkeys(photo for photo, _ in photos)), defaultdict(list)
    counted = tqdm(paths, "photos", disable=not progress)
    prints = dict(read_photos(counted, _fingerprint, skip=lambda error: findings.problems.append(str(error))))
    for photo, split in photos:
        if photo in prints:
            copies[prints[photo]].append((photo, split))
    for same in copies.values():
        if len({split for _, split in same}) > 1:
            findings.problems.append(f"one picture is in two splits: {', '.join(f'{p.name} ({s})' for p, s in same)}")
    if not findings.splits.get("train", {}).get("photos"):
        (findings.notes if photos else findings.problems).append("there are no photos to train on")
    if isinstance(dataset, Captioned) and not findings.problems and (idle := sorted(dataset.classes().keys() - named)):
        findings.notes.append(f"these words of boxes.csv are in no caption of their photos, so are not scored: {idle}")
    if unused := sorted(set(find_photos(dataset.folder)) - {photo for photo, _ in photos}):
        findings.notes.append(f"{len(unused)} photos have no caption or are in no split; the first is {unused[0]}")
    return findings
