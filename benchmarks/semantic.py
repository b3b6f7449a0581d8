"""What the semantic extra costs: the time to embed an issue, and the memory of the network.

    python -m benchmarks.semantic MODEL ISSUES.jsonl.gz

Each triage embeds one issue, and each training embeds them all. Peak memory is read as Linux reports it.
"""

import resource
import sys
import time
from statistics import mean, median

from bot.issues.files import read_issues
from bot.models.encoder import load_encoder
from classifier.duplicates.embeddings import Embeddings

NEWEST_ISSUES = 500


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main(model: str, path: str) -> None:
    records = read_issues(path)
    before = peak_megabytes()
    encoder = load_encoder(model)
    embeddings = Embeddings.empty(encoder)
    seconds = []
    for record in records[-NEWEST_ISSUES:]:
        started = time.perf_counter()
        embeddings.encode(f"{record.title}\n{record.body}", encoder)
        seconds.append(time.perf_counter() - started)
    print(f"One issue: median {median(seconds) * 1000:.1f} ms, mean {mean(seconds) * 1000:.1f} ms")
    print(f"Peak memory: {peak_megabytes() - before:.0f} MB more")


if __name__ == "__main__":
    main(*sys.argv[1:])
