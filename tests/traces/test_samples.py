import pytest

from classifier.traces import read
from tests.traces.snapshots import EVERY_SAMPLE, SAMPLES, as_text, snapshot_path


@pytest.mark.parametrize("name", EVERY_SAMPLE)
def test_sample_reads_as_its_snapshot(name):
    assert as_text(read(EVERY_SAMPLE[name])) == snapshot_path(name).read_text("utf-8")


def test_one_crash_has_one_fingerprint_in_every_python_format():
    names = ["python-2.7", "python-3.13-carets", "python-pool", "python-dataloader", "python-ray"]
    names += ["colab", "loguru", "rich-locals", "pytest-auto", "pytest-long", "pytest-short"]
    assert len({read(SAMPLES[name]).fingerprint for name in names}) == 1


def test_one_chain_has_one_fingerprint_in_every_python_format():
    assert len({read(SAMPLES[name]).fingerprint for name in ("python-context", "ipython", "rich")}) == 1


def test_samples_pasted_together_are_each_read_as_alone():
    together = read("".join(f"And then:\n```\n{text}```\n" for text in SAMPLES.values()))
    alone = [trace for text in SAMPLES.values() for trace in read(text).traces]
    assert [(t.language, t.type, t.frames) for t in together.traces] == [(t.language, t.type, t.frames) for t in alone]
