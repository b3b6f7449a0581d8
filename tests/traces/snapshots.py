"""Sample traces, and readings as text. `python -m tests.traces.snapshots` rewrites the snapshots.

The samples are of a made-up pottery library. Those of Python 2.7 to 3.13 and its tools, Java, Node.js, current Rust
and one of gdb's are the output of real runs, with the paths changed. The others are written to the runtime's format.
"""

from pathlib import Path

from classifier.traces import read

HERE = Path(__file__).parent
SAMPLES = {path.stem: path.read_text("utf-8") for path in sorted((HERE / "samples").glob("*.txt"))}
# Errors that a tool printed with no stack
PRINTED = {f"printed/{path.stem}": path.read_text("utf-8") for path in sorted(HERE.glob("printed/*.txt"))}
IPS = (HERE / "samples" / "apple.ips").read_text("utf-8")
EVERY_SAMPLE = SAMPLES | PRINTED | {"apple-ips": IPS}


def snapshot_path(name):
    return HERE / "readings" / f"{name}.txt"


def as_text(reading):
    lines = []
    for trace in reading.traces:
        roles = [
            trace.link,
            trace is reading.crash.trace and "main",
            trace is reading.crash.root_cause and "root cause",
        ]
        lines.append(" ".join([trace.language, trace.type or "-", *(f"[{role}]" for role in roles if role)]))
        lines += [f"  | {line}" for line in (trace.message or "").splitlines()]
        for frame in trace.frames:
            mark = ">" if frame is reading.crash.culprit else " "
            lines.append(f"  {mark} {frame.file or '-'}:{frame.line or '-'} {frame.function or '-'}")
    if reading.crash:
        lines += ["", f"package: {reading.crash.package}", f"frame keys: {' '.join(reading.crash.frame_keys)}".strip()]
        lines += [f"counted {part.name}: {part.value}" for part in reading.crash.parts if part.counted]
        lines.append(f"fingerprint: {reading.fingerprint}")
        lines += ["in the reporter's code"] * reading.crash.in_reporters_code
    lines += [f"{'telling ' * error.is_telling}error ({error.source}): {error.line}" for error in reading.errors]
    return "\n".join(lines).lstrip() + "\n"


if __name__ == "__main__":
    for name, text in EVERY_SAMPLE.items():
        snapshot_path(name).write_text(as_text(read(text)), "utf-8")
