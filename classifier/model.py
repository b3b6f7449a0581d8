"""What is learned from one repository. It holds hashes and numbers, and none of its text."""

import io
import json
import zipfile
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from classifier.batches import Batches, Map
from classifier.issues import Change, Issue
from classifier.labels import LABELS_FORMAT, LabelModel, Neighbour, train_labels
from classifier.matching.arrays import Flags, Floats, Rows, best, nested, unnested
from classifier.matching.bags import Bag
from classifier.matching.candidates import Search
from classifier.matching.index import Index, Item, Reader, text_checksum
from classifier.matching.learning import NOT_ADAPTED, Adaptation, adapt
from classifier.matching.likeness import cosines
from classifier.matching.pointers import Kind
from classifier.matching.scorer import shipped_scorer
from classifier.report.questions import QuestionModel
from classifier.settings import Progress, Settings, no_progress
from classifier.text.references import Project, references_in
from classifier.traces import FINGERPRINT_VERSION

# Raise this whenever terms, features or the shipped weights change.
INDEX_FORMAT = 9
MODEL_FORMAT = f"{INDEX_FORMAT}.{FINGERPRINT_VERSION}.{LABELS_FORMAT}"
NEIGHBOURS = 30
THREADS_READ_FOR_ALIASES = 1500
EMBEDDED_AT_ONCE = 64
DEFAULTS = Settings()


class Embedding(NamedTuple):
    kind: Kind
    number: int
    # Of the text that it was made from.
    checksum: int
    vector: Floats


@dataclass(eq=False)
class Model:
    """Not safe to share between threads without a lock, even to read: a search may rebuild its postings."""

    project: Project
    issues: Index = field(default_factory=Index)
    changes: Index = field(default_factory=Index)
    adaptation: Adaptation = NOT_ADAPTED
    labels: LabelModel = field(init=False)
    # None where maintainers have asked too seldom to learn from.
    questions: QuestionModel | None = None

    def __len__(self) -> int:
        return len(self.issues.rows)

    def reader(self, settings: Settings) -> Reader:
        return Reader(self.project, settings.frames)

    def index_of(self, kind: Kind) -> Index:
        return self.changes if kind == "change" else self.issues

    def add(self, item: Item, settings: Settings) -> None:
        self.index_of(kind_of(item)).add(item, self.reader(settings))

    def crashes(self) -> Mapping[int, str]:
        """The fingerprint of each issue that has a crash, by number."""
        table = self.issues.table
        rows = np.flatnonzero(table["fingerprint"] != b"")
        return dict(zip(table["number"][rows].tolist(), table["fingerprint"][rows].astype(str).tolist(), strict=True))

    def reporters_crashes(self) -> set[int]:
        """The issues whose crash is in the reporter's own example, and not in the project."""
        table = self.issues.table
        return set(table["number"][table["in_reporters_code"]].tolist())

    @property
    def is_embedded(self) -> bool:
        return self.issues.embeddings() is not None

    def put_embeddings(self, embeddings: Iterable[Embedding]) -> None:
        for kind, number, checksum, vector in embeddings:
            self.index_of(kind).put_embedding(number, checksum, vector)

    def embed(self, items: Iterable[Item], settings: Settings) -> Iterator[list[Embedding]]:
        """Embed the items that lack a vector, in their order. Each batch is yielded, so that it can be kept."""
        lacking = [item for item in items if self.index_of(kind_of(item)).lacks_embedding(item.number)]
        for start in range(0, len(lacking) if settings.encoder else 0, EMBEDDED_AT_ONCE):
            assert settings.encoder
            batch = lacking[start : start + EMBEDDED_AT_ONCE]
            kinds, reports = list(map(kind_of, batch)), list(map(self.reader(settings).report_of, batch))
            gists = [self.index_of(kind).profile_of(report).gist() for kind, report in zip(kinds, reports, strict=True)]
            numbers, checksums = (item.number for item in batch), map(text_checksum, reports)
            embeddings = list(map(Embedding, kinds, numbers, checksums, settings.encoder.encode(gists)))
            self.put_embeddings(embeddings)
            yield embeddings

    def neighbours(self, search: Search) -> list[Neighbour]:
        """The earlier labelled issues that read most alike, best first."""
        return self._nearest(search.query.bag, *search.by_words)

    def _neighbours_of_indexed(self, issue: Issue) -> list[Neighbour]:
        index, row = self.issues, self.issues.rows[issue.number]
        words = index.bags.bag(row).within("words")
        rows, scores = index.bags.search(words, "words")
        earlier: Flags = index.filed_before(float(index.table["filed"][row]), row)[rows]
        return self._nearest(words, rows[earlier], scores[earlier])

    def _nearest(self, words: Bag, rows: Rows, scores: Floats) -> list[Neighbour]:
        index = self.issues
        is_labelled = index.label_sets.any_on(rows)
        rows = best(rows[is_labelled], scores[is_labelled], 2 * NEIGHBOURS)
        likeness = cosines(index.bags, words, rows)
        order = np.lexsort((-rows, -likeness))[: min(NEIGHBOURS, np.count_nonzero(likeness))]
        numbers, labels = index.table["number"][rows[order]].tolist(), index.label_sets.on(rows[order])
        return list(map(Neighbour, numbers, likeness[order].tolist(), labels))

    def to_bytes(self) -> bytes:
        header = {"format": MODEL_FORMAT, "repo": self.project.repo, "aliases": sorted(self.project.aliases)}
        arrays = nested(
            issues=self.issues.to_arrays(), changes=self.changes.to_arrays(), labels=self.labels.to_arrays()
        )
        arrays |= nested(questions=self.questions.to_arrays() if self.questions else {})
        arrays |= {"adaptation": self.adaptation.weights, "adapted_on": self.adaptation.numbers}
        buffer = io.BytesIO()
        np.savez(buffer, allow_pickle=False, header=np.array(json.dumps(header).encode()), **arrays)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Model":
        """Raises ValueError when the data is corrupt or of another format."""
        try:
            with np.lib.npyio.NpzFile(io.BytesIO(data)) as archive:
                header = json.loads(archive["header"].tobytes())
                if header["format"] != MODEL_FORMAT:
                    raise ValueError(f"the model is of format {header['format']}, not {MODEL_FORMAT}")
                arrays = dict(archive)
            model = cls(
                Project(header["repo"], frozenset(header["aliases"])),
                Index.from_arrays(unnested("issues", arrays)),
                Index.from_arrays(unnested("changes", arrays)),
                Adaptation(arrays["adaptation"], arrays["adapted_on"]),
                questions=QuestionModel.from_arrays(unnested("questions", arrays)),
            )
            model.labels = LabelModel.from_arrays(unnested("labels", arrays))
        except (zipfile.BadZipFile, LookupError, EOFError, OSError, RuntimeError, TypeError) as error:
            raise ValueError("the model is corrupt") from error
        return model


@dataclass(frozen=True, slots=True)
class Earlier:
    """A model that a training uses up: its indexes are kept, but for what has changed since."""

    model: Model
    changed_issues: Container[int] = ()
    changed_changes: Container[int] = ()


def train(
    project: Project,
    issues: Sequence[Issue],
    changes: Sequence[Change] = (),
    settings: Settings = DEFAULTS,
    progress: Progress = no_progress,
    *,
    cores: Map = map,
    earlier: Earlier | None = None,
    add_embeddings: Callable[[Model], object] = lambda _: None,
) -> Model:
    """Both lists are in filing order. `add_embeddings` is called once they are indexed."""
    issues, batches = list({issue.number: issue for issue in issues}.values()), Batches(progress, cores)
    model = indexed(project, issues, changes, settings, batches, earlier)
    add_embeddings(model)
    reader = model.reader(settings)
    model.adaptation = adapt(shipped_scorer(), issues, model.issues, model.changes, reader, batches, model.adaptation)
    model.issues.bags.prepare(["words"])
    model.labels = train_labels(issues, model._neighbours_of_indexed, settings.labels, batches)
    model.questions = QuestionModel.train(issues, model.labels.obviousness.maintainers, batches)
    return model


def indexed(
    project: Project,
    issues: Sequence[Issue],
    changes: Sequence[Change],
    settings: Settings,
    batches: Batches,
    earlier: Earlier | None = None,
) -> Model:
    """Give a model that has its indexes, and has learned nothing else yet."""
    sampled = issues[:: len(issues) // THREADS_READ_FOR_ALIASES + 1]
    texts = ((it.number, text) for it in sampled for text in (it.body, *(comment.body for comment in it.comments)))
    aliases = project.aliases | project.learn_aliases(
        (number, it) for number, text in texts for it in references_in(text)
    )
    if earlier is None or earlier.model.project.repo != project.repo or aliases - earlier.model.project.aliases:
        earlier = Earlier(Model(replace(project, aliases=aliases)))
    model, reader = earlier.model, earlier.model.reader(settings)
    model.issues = model.issues.updated(issues, earlier.changed_issues, reader, batches)
    model.changes = model.changes.updated(changes, earlier.changed_changes, reader, batches)
    return model


def kind_of(item: Item) -> Kind:
    return "change" if isinstance(item, Change) else "issue"
