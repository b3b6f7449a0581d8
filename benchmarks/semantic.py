"""What the semantic extra costs: the time to embed an issue, and the memory of the network.

    python -m benchmarks.semantic MODEL ISSUES.jsonl.gz

Each triage embeds one issue, and each training embeds them all. Peak memory is read as Linux reports it.
"""

import gzip
import json
import resource
import sys
import time
from statistics import mean, median

from bot.semantic import load_encoder
from classifier.duplicates.meanings import Meanings

NEWEST_ISSUES = 500


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main(model: str, path: str) -> None:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        texts = [f"{issue['title']}\n{issue.get('body') or ''}" for issue in map(json.loads, file)]
    before = peak_megabytes()
    encoder = load_encoder(model)
    meanings = Meanings.empty(encoder)
    seconds = []
    for text in texts[-NEWEST_ISSUES:]:
        started = time.perf_counter()
        meanings.encode(text, encoder)
        seconds.append(time.perf_counter() - started)
    print(f"One issue: median {median(seconds) * 1000:.1f} ms, mean {mean(seconds) * 1000:.1f} ms")
    print(f"Peak memory: {peak_megabytes() - before:.0f} MB more")


if __name__ == "__main__":
    main(*sys.argv[1:])
