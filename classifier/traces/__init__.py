"""Read the stack traces and errors in a text, and recognise the same crash from another machine.

The stages are `repair`, `formats`, `main_crash`, `fingerprint` and `errors`; `reading.read` runs them in turn.
"""

from classifier.traces.errors import Error, specific_words
from classifier.traces.fingerprint import FINGERPRINT_VERSION
from classifier.traces.masking import mask
from classifier.traces.model import BareError, Crash, Frame, Part, Trace
from classifier.traces.reading import Reading, read

__all__ = [
    "FINGERPRINT_VERSION",
    "BareError",
    "Crash",
    "Error",
    "Frame",
    "Part",
    "Reading",
    "Trace",
    "mask",
    "read",
    "specific_words",
]
