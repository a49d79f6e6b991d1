"""The tables. docs/architecture.md says why they have this shape."""

from functools import cached_property, lru_cache
from typing import Any, ClassVar, Self, TypeVar

import msgspec
from django.contrib.auth.models import AbstractUser
from django.db import models
from django.db.models import F
from django.db.models.functions import Cast, Greatest

from annotator.audit.models import AuditEvent as AuditEvent
from annotator.corpus.authors import author_name
from annotator.corpus.limits import MAX_NAME_LENGTH
from annotator.corpus.scheme import Scheme
from annotator.deleting.models import Deletion as Deletion
from annotator.deleting.models import Renaming as Renaming
from annotator.deleting.models import StandIn as StandIn
from annotator.people.models import Invitation as Invitation
from annotator.people.models import TokenName as TokenName
from annotator.sharing.models import Round as Round
from annotator.storage.models import FileChunk as FileChunk
from annotator.storage.models import SiteKey as SiteKey

Row = TypeVar("Row", bound=models.Model)
_INTEGER: Any = models.IntegerField()


class User(AbstractUser):
    """An account. An administrator is a superuser."""


class Project(models.Model):
    name = models.CharField(max_length=120)
    description = models.TextField(blank=True, max_length=2000)
    overlap = models.PositiveIntegerField(default=1)
    # The share of documents, in per cent, that get one more person. Set it by work.places.
    doubled_percent = models.PositiveSmallIntegerField(default=0)
    # Whether one more person is asked where the first ones disagree.
    tiebreaks = models.BooleanField(default=False)
    # Whether members take documents from the pool. If not, they get only what is assigned to them.
    pool = models.BooleanField(default=True)
    # A member's claim returns to the pool after so long without an edit. With 0 it never does.
    claim_minutes = models.FloatField(default=3 * 24 * 60)
    # The scheme with its ids. Change it only through projects.actions.save_scheme.
    scheme_json = models.TextField(default="{}")
    scheme_version = models.PositiveIntegerField(default=0)
    # Whether models are trained in the background as work is finished.
    learns = models.BooleanField(default=True)
    # The share of documents, in per cent, on which nobody is shown suggestions.
    blind_percent = models.PositiveSmallIntegerField(default=10)
    # Whether model runs set the documents' priority by how unsure they are.
    uncertain_first = models.BooleanField(default=False)
    demo = models.BooleanField(default=False)
    # Nobody sees one that is not: an archive is being read into it or failed to be, it is deleted,
    # or it is a bin of deleted documents.
    whole = models.BooleanField(default=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    @property
    def scheme(self) -> Scheme:
        return _decode_scheme(self.scheme_json)


@lru_cache(maxsize=64)
def _decode_scheme(scheme_json: str) -> Scheme:
    return msgspec.json.decode(scheme_json, type=Scheme)


class PastScheme(models.Model):
    """A scheme that has been replaced. Edits made under it may still be on their way."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    version = models.PositiveIntegerField()
    scheme_json = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "version"], name="one_scheme_a_version")
        ]

    def __str__(self) -> str:
        return f"version {self.version} of the scheme of {self.project}"

    @property
    def scheme(self) -> Scheme:
        return _decode_scheme(self.scheme_json)


class Guidelines(models.Model):
    """A project's instructions to annotators, in Markdown. The newest row is in force."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    text = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"the guidelines of {self.project}"


class Job(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (State.QUEUED, State.RUNNING)
    ABANDONED = (State.FAILED, State.CANCELLED)
    UNPUBLISHED = ACTIVE + ABANDONED

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    title = models.TextField()
    # The dotted path of the function that does the work, and its arguments.
    function = models.CharField(max_length=200)
    params = models.JSONField(default=dict)
    queue = models.CharField(max_length=20)
    # Nobody asked for it, so it is cancelled if it stands in someone's way.
    background = models.BooleanField(default=False)
    # The upload to read, or the export made.
    file = models.FileField(blank=True, max_length=400)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    # A worker writes only while the attempt is still its own, and renews its lease as it goes.
    attempt = models.PositiveIntegerField(default=0)
    lease_until = models.DateTimeField(null=True)
    step = models.CharField(max_length=100, blank=True)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    result = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.title

    @property
    def active(self) -> bool:
        return self.state in self.ACTIVE


class PublishedManager(models.Manager[Row]):
    def get_queryset(self) -> models.QuerySet[Row]:
        return self._published.all()

    # Copying this query costs a fraction of building it, and each request needs several.
    @cached_property
    def _published(self) -> models.QuerySet[Row]:
        unpublished = Job.objects.filter(state__in=Job.UNPUBLISHED)
        return super().get_queryset().exclude(job__in=unpublished)


class Staged(models.Model):
    """A row that a job may write. It is invisible in `objects` until that job is done."""

    job = models.ForeignKey(Job, models.RESTRICT, null=True, related_name="+")

    objects: ClassVar[models.Manager[Self]] = PublishedManager()
    with_staged: ClassVar[models.Manager[Self]] = models.Manager()

    class Meta:
        abstract = True


class Role(models.TextChoices):
    """Each role may do all that those before it may."""

    ANNOTATOR = "annotator"
    CURATOR = "curator"
    MANAGER = "manager"


class Author(Staged):
    """A person, gold or one version of a model. A person with a role is a member."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    kind: Any = models.CharField(max_length=10)
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    role = models.CharField(max_length=10, choices=Role, blank=True)
    # A person who came by a crowd link. They hold claims, but have no account and no role.
    is_worker = models.BooleanField(default=False)
    # Their work is kept, but takes no place and counts for nothing. Set it by work.places.
    excluded = models.BooleanField(default=False)
    # How far down the queue they have come: see work.pool.
    bookmark = models.JSONField(null=True)
    # For a model: whether people who open a document from now on are shown its work.
    suggesting = models.BooleanField(default=False)
    # Of models that share one, only the newest with work on a document suggests there.
    series = models.CharField(max_length=20, blank=True, default="")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "kind", "name"], name="one_author_a_name"),
            models.UniqueConstraint(fields=["user", "project"], name="one_author_a_user"),
        ]

    def __str__(self) -> str:
        return author_name(self.kind, self.name)

    def has_role(self, role: Role) -> bool:
        return self.role in Role.values[Role.values.index(role) :]

    @property
    def takes_places(self) -> bool:
        return self.kind == "person" and not self.excluded

    @property
    def curates(self) -> bool:
        return self.has_role(Role.CURATOR)

    @property
    def manages(self) -> bool:
        return self.has_role(Role.MANAGER)


class Purpose(models.TextChoices):
    """Why a document is given to someone, if not as one of its first annotators."""

    PRACTICE = "practice"
    TEST = "test"
    CHECK = "check"
    # Only of an annotation set: the first annotators disagreed.
    TIEBREAK = "tiebreak"


class UnixTime(models.Func):
    template = "CAST(EXTRACT(EPOCH FROM CLOCK_TIMESTAMP()) AS BIGINT)"
    output_field = models.BigIntegerField()

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return "CAST(STRFTIME(%s, 'now') AS INTEGER)", ["%s"]


class DocumentRows(models.QuerySet[Any]):
    def update(self, **columns: Any) -> int:
        if columns.keys() & {"claims", "doubled", "disputed", "priority", "purpose"}:
            columns["moved_at"] = UnixTime()
        return super().update(**columns)


class StoredDocument(Staged):
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    split = models.CharField(max_length=10, blank=True)
    # How many places are taken, by people who hold or have finished it.
    claims = models.PositiveIntegerField(default=0)
    # Each gives it one place more than the overlap: it was drawn by lot, or people disagreed.
    doubled = models.BooleanField(default=False)
    disputed = models.BooleanField(default=False)
    # It has a free place while this is below the overlap, which one index can then answer.
    filled = models.GeneratedField(
        expression=Greatest(
            F("claims") - Cast("doubled", _INTEGER) - Cast("disputed", _INTEGER),
            0,
            output_field=_INTEGER,
        ),
        output_field=_INTEGER,
        db_persist=True,
    )
    # Among documents that are as full, the highest is served first.
    priority = models.PositiveSmallIntegerField(default=0)
    # When its place in the queue may last have changed, in Unix time. `DocumentRows` sets it.
    moved_at = models.BigIntegerField(default=0)
    # If it has one, its gold is for trying workers, so no model learns from it. It is a copy of
    # what the metadata field `check` says.
    purpose = models.CharField(max_length=10, choices=Purpose, blank=True, default="")
    # The job that stored the tokens, until something else relies on them. Its failure clears them.
    tokens_job = models.ForeignKey(Job, models.RESTRICT, null=True, related_name="+")
    text_hash = models.CharField(max_length=32)
    # The large columns come last, so that SQLite reads the others without passing over them.
    text = models.TextField()
    # Packed by documents.rows. Tokens and sentences are null until first needed.
    tokens = models.BinaryField(null=True)
    sentences = models.BinaryField(null=True)
    forms = models.BinaryField(null=True)
    meta = models.BinaryField(null=True)
    extras = models.BinaryField(null=True)
    # Each split or merge so far, as a corpus.logged.Splice. Their number is the tokens' version.
    splices = models.JSONField(null=True)

    objects: ClassVar[models.Manager[Self]] = PublishedManager.from_queryset(DocumentRows)()
    with_staged: ClassVar[models.Manager[Self]] = DocumentRows.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "name"], name="one_document_a_name")
        ]
        indexes = [
            models.Index(fields=["project", "-filled", "-priority", "id"], name="queue_order"),
            models.Index(fields=["project", "moved_at"], name="documents_by_move"),
            models.Index(fields=["project", "purpose"], name="documents_by_purpose"),
        ]

    def __str__(self) -> str:
        return self.name


class StoredSet(Staged):
    """One author's annotation set on one document. For a member, it is also their claim."""

    document = models.ForeignKey(StoredDocument, models.CASCADE, related_name="+", db_index=False)
    author = models.ForeignKey(Author, models.CASCADE, related_name="+", db_index=False)
    # Its finished answers count. Gold may be finished in some layers, and not in others.
    finished = models.BooleanField(default=False)
    # Its author has passed the document on, unfinished. It holds no place in the queue.
    skipped = models.BooleanField(default=False)
    # It was left untouched for too long, and its place has gone back to the pool.
    expired = models.BooleanField(default=False)
    # A manager gave it to its author by name, so it never expires.
    assigned = models.BooleanField(default=False)
    # Agreement uses only sets without one. Tiebreaks take a place and go towards gold as well.
    purpose = models.CharField(max_length=10, choices=Purpose, blank=True, default="")
    # Rises with each edit, and when an aggregation or an import replaces gold.
    revision = models.PositiveIntegerField(default=0)
    # The ids of the model authors whose suggestions were shown. Null until that is settled.
    shown = models.JSONField(null=True)
    # The suggestions turned down, each as a layer's id and the editor's name for it.
    rejected = models.JSONField(default=list)
    # The fields of each corpus Comment. Null if there is none.
    comments = models.JSONField(null=True)
    # See corpus.editing.Editing.
    aliases = models.JSONField(default=dict)
    # These are null for imported work and a model's, and for an assignment until it is opened.
    opened_at = models.DateTimeField(null=True)
    edited_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    # When its author last took it back, after skipping it or letting it expire.
    resumed_at = models.DateTimeField(null=True)
    # From opening it to first finishing it, without long pauses: see work.timing.
    active_seconds = models.FloatField(default=0)
    # For gold: the curator who is adjudicating it, so that it is handed to no other until then.
    held_by = models.ForeignKey(Author, models.SET_NULL, null=True, related_name="+")
    held_until = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["document", "author"], name="one_set_an_author")
        ]
        indexes = [
            models.Index(fields=["author", "finished", "job"], name="sets_by_author"),
            models.Index(
                fields=["author", "expired", "id"],
                condition=models.Q(finished=False, skipped=False),
                name="unfinished_sets",
            ),
            models.Index(
                fields=["author"], condition=models.Q(comments__isnull=False), name="commented_sets"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.author} on {self.document}"


class Answer(Staged):
    """What one annotation set holds for one layer, packed by corpus.packing."""

    NOT_INDEPENDENT = b""

    set = models.ForeignKey(StoredSet, models.CASCADE, related_name="+", db_index=False)
    layer = models.PositiveIntegerField()
    finished = models.BooleanField(default=False)
    content = models.BinaryField()
    # What agreement uses, once its author has seen other work: the content as it stood then, or
    # NOT_INDEPENDENT if it was not finished yet.
    independent = models.BinaryField(null=True)
    # For gold: a curator or a method, as corpus.authors names them. Empty if it is not known.
    decided_by = models.TextField(blank=True, default="")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["set", "layer"], name="one_answer_a_layer")]

    def __str__(self) -> str:
        return f"layer {self.layer} of {self.set}"


class Sighting(models.Model):
    """A member has seen gold's or another person's answer for a layer of a document."""

    document = models.ForeignKey(StoredDocument, models.CASCADE, related_name="+", db_index=False)
    author = models.ForeignKey(Author, models.CASCADE, related_name="+")
    layer = models.PositiveIntegerField()
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["document", "author", "layer"], name="first_sighting")
        ]

    def __str__(self) -> str:
        return f"{self.author} saw layer {self.layer} of {self.document}"


class SendBack(models.Model):
    """A curator has returned a member's finished work on a document to them."""

    document = models.ForeignKey(StoredDocument, models.CASCADE, related_name="+")
    author = models.ForeignKey(Author, models.CASCADE, related_name="+")
    sender = models.ForeignKey(Author, models.CASCADE, related_name="+")
    comment = models.TextField()
    sent_at = models.DateTimeField()
    # When its author finished or skipped the document. Null while it is out.
    closed_at = models.DateTimeField(null=True)
    skipped = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["author", "document"], condition=models.Q(closed_at=None), name="out_once"
            )
        ]
        indexes = [
            models.Index(
                fields=["author", "id"], condition=models.Q(closed_at=None), name="out_in_order"
            )
        ]

    def __str__(self) -> str:
        return f"{self.document}, sent back to {self.author}"

    @property
    def state(self) -> str:
        return "out" if self.closed_at is None else "skipped" if self.skipped else "finished"


class LoggedEdit(models.Model):
    """An applied edit, with ids in place of layer and label names. Only an erasure changes one."""

    set = models.ForeignKey(StoredSet, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=100)
    revision = models.PositiveIntegerField()
    edit = models.JSONField()
    # The edits that take it back. Null in a log that version 0.1 wrote.
    undo = models.JSONField(null=True)
    tokens_version = models.PositiveIntegerField(default=0)
    # Not always the set's author: curators edit gold.
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+", db_index=False)
    # Who made it on the server that its archive came from. `user` is then null.
    username = models.CharField(max_length=150, blank=True)
    at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["set", "key"], name="one_edit_a_key")]

    def __str__(self) -> str:
        return self.key


class Relabelling(models.Model):
    """One label for all the hits of a search. It is a preview until it has a job."""

    member = models.ForeignKey(Author, models.CASCADE, related_name="+")
    # It may hold what only that role may see.
    role = models.CharField(max_length=10, choices=Role)
    description = models.TextField()
    layer = models.PositiveIntegerField()
    # A label's id, or free text.
    to = models.JSONField()
    # Packed by search.relabelling.
    targets = models.BinaryField()
    count = models.PositiveIntegerField()
    # How many hits were in work that the member may not edit.
    others = models.PositiveIntegerField()
    job = models.ForeignKey(Job, models.CASCADE, null=True, related_name="+")
    undo_job = models.ForeignKey(Job, models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return self.description

    @property
    def can_be_undone(self) -> bool:
        """Even one that failed part of the way, and again if undoing it did."""
        has_run = self.job is not None and not self.job.active
        return has_run and (self.undo_job is None or self.undo_job.state in Job.ABANDONED)
