from typing import Any

from django.utils.text import Truncator

from annotator.audit.models import AuditEvent, EventKind
from annotator.models import Project

MAX_SENTENCE_LENGTH = 1000


def record(project: Project, user: Any, kind: str, what: str) -> None:
    """Add an event to the project's log. Call it in the transaction that does the deed.

    `user` is the account that acted, or None. `what` is a short sentence such as "Made ana a
    curator.", with no secret and no worker's platform id in it: it can never be erased.
    """
    AuditEvent.objects.create(
        project=project,
        who=user.username if user else "",
        kind=EventKind(kind),
        what=Truncator(what).chars(MAX_SENTENCE_LENGTH),
    )
