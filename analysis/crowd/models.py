from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone

from annotator.models import Author, Project, StoredSet


class Outcome(models.TextChoices):
    """How a worker's part ended. A link has a completion code and a return address for each."""

    COMPLETED = "completed", "Completed"
    DECLINED = "declined", "Did not consent"
    UNQUALIFIED = "unqualified", "Failed the test"
    STOPPED = "stopped", "Stopped"
    # The pool had nothing for them, so they did no item of the task.
    NO_WORK = "no_work", "Found no work"
    LEFT = "left", "Left early"


class Platform(models.TextChoices):
    """Where a link's workers are recruited."""

    PROLIFIC = "prolific", "Prolific"
    CONNECT = "connect", "CloudResearch Connect"
    PLAIN = "plain", "A plain link"


class Link(models.Model):
    """An address at which workers take part without an account, and the study that it leads to."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    name = models.CharField(max_length=120)
    token = models.CharField(max_length=40, unique=True)
    platform = models.CharField(max_length=10, choices=Platform, default=Platform.PROLIFIC)
    # The query parameter in which the platform gives the worker's id.
    id_parameter = models.CharField(max_length=50, default="PROLIFIC_PID")
    most_workers = models.PositiveIntegerField(default=100)
    # For each worker, in the task. Checks are among them; practice and the test are not.
    most_items = models.PositiveIntegerField(default=60)
    # After this nobody joins and no item is given out. Workers can still collect their code.
    closes_at = models.DateTimeField(null=True, blank=True)
    # After this nothing opens.
    revoked_at = models.DateTimeField(null=True)
    claim_minutes = models.FloatField(default=30)
    # Markdown. Without instructions, workers read the project's guidelines.
    consent = models.TextField(blank=True)
    instructions = models.TextField(blank=True)
    # Each is {"text": ..., "choices": [...]}. One without choices is answered in words.
    questions = models.JSONField(default=list, blank=True)
    # In per cent: the mean score that passes the test, the share of items that are checks, and the
    # accuracy on checks below which a worker is stopped.
    pass_mark = models.PositiveSmallIntegerField(default=70)
    check_percent = models.PositiveSmallIntegerField(default=25)
    least_accuracy = models.PositiveSmallIntegerField(default=70)
    suggestions = models.BooleanField(default=False)
    # By outcome, {"code": ..., "address": ...}. Either may be empty.
    endings = models.JSONField(default=dict, blank=True)
    # For completing the study, in the platform's currency.
    reward = models.FloatField(null=True, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name


class Throttled(models.Model):
    """One whose requests are limited: when they made the last, and how many in that minute."""

    seen_at = models.DateTimeField(default=timezone.now)
    requests = models.PositiveIntegerField(default=0)

    class Meta:
        abstract = True


class Doorway(Throttled):
    """A network address from which people have lately joined by a link, as a hash of both."""

    key = models.CharField(max_length=64, primary_key=True)

    def __str__(self) -> str:
        return self.key


class Worker(Throttled):
    """One who came by a link. Their author has a pseudonym, so what names them is only here."""

    class Stage(models.TextChoices):
        CONSENT = "consent"
        INSTRUCTIONS = "instructions"
        QUESTIONS = "questions"
        PRACTICE = "practice"
        TEST = "test"
        TASK = "task"
        ENDED = "ended"

    author = models.OneToOneField(Author, models.CASCADE, primary_key=True, related_name="+")
    link = models.ForeignKey(Link, models.CASCADE, related_name="workers")
    # The link's, so that an id takes part in a project once.
    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    # The platform's id for them. Null once they are erased.
    given_id = models.CharField(max_length=200, null=True)  # noqa: DJ001
    # Hashes of the secret in their cookie, and of the one in a resume link that is still unused.
    secret = models.CharField(max_length=64, blank=True, db_index=True)
    resume_secret = models.CharField(max_length=64, blank=True)
    resume_until = models.DateTimeField(null=True)
    stage = models.CharField(max_length=12, choices=Stage, default=Stage.CONSENT)
    outcome = models.CharField(max_length=12, choices=Outcome, blank=True)
    # By the question's text.
    answers = models.JSONField(default=dict)
    # A manager has let them go on, so checks do not stop them again.
    reinstated = models.BooleanField(default=False)
    # They count towards the link's cap: not once they decline, or another takes an unused place.
    has_place = models.BooleanField(default=True)
    joined_at = models.DateTimeField(auto_now_add=True)
    consented_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint("project", Lower("given_id"), name="one_worker_an_id")
        ]

    def __str__(self) -> str:
        return str(self.author)


class Item(models.Model):
    """A document as a worker knows it: by its number among theirs, which gives nothing away."""

    set = models.OneToOneField(StoredSet, models.CASCADE, primary_key=True, related_name="+")
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="items", db_index=False)
    number = models.PositiveIntegerField()
    # From 0 to 1, against gold as it was first finished. Only practice, tests and checks have one.
    score = models.FloatField(null=True)
    # Handed in after its place had gone to another. It is one of their items, but stays unfinished.
    late = models.BooleanField(default=False)
    # The document's when they got it. They count from there, as it is gold that curators correct.
    tokens_version = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["worker", "number"], name="one_item_a_number")
        ]

    def __str__(self) -> str:
        return f"item {self.number} of {self.worker}"

    @property
    def is_deleted(self) -> bool:
        """Its document is, and a stand-in has the work. It still counts as one of their items."""
        return self.set.author_id != self.worker_id
