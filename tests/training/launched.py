"""A program for test_processes.py: trains each of the runs that it is given, and notes which photos it validated."""

import json
import os
import sys
from pathlib import Path

import wsgic_lib as wsgic
from wsgic_lib.training import trainer


def main(folder, runs):
    real = trainer.cider

    def cider(captions, references):
        Path(folder, f"scored-{name}-{os.environ.get('RANK', 0)}.json").write_text(json.dumps(sorted(references)))
        return real(captions, references)

    trainer.cider = cider
    try:
        for name, (recipe, data, settings) in runs.items():
            wsgic.train(recipe, data, Path(folder, name), settings, "cpu")
    finally:
        trainer.cider = real


if __name__ == "__main__":
    main(sys.argv[1], json.loads(sys.argv[2]))
