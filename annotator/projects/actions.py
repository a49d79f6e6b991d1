"""Changes to a project itself."""

import msgspec
from django.db import transaction

from annotator.corpus.authors import GOLD
from annotator.corpus.errors import InputError
from annotator.corpus.scheme import Scheme
from annotator.models import Author, PastScheme, Project, Role, User
from annotator.people.actions import add_member
from annotator.transactions import hold_project


@transaction.atomic
def create_project(project: Project, scheme: Scheme, manager: User | None) -> Project:
    project.save()
    save_scheme(project, scheme)
    Author.objects.create(project=project, kind=GOLD, name=GOLD)
    if manager:
        add_member(project, manager, Role.MANAGER)
    return project


@transaction.atomic
def save_scheme(project: Project, scheme: Scheme) -> None:
    """Replace the scheme that `project` was loaded with, unless someone else already has."""
    hold_project(project.pk)
    scheme_json = msgspec.json.encode(scheme.numbered()).decode()
    unchanged = Project.objects.filter(pk=project.pk, scheme_version=project.scheme_version)
    if not unchanged.update(scheme_json=scheme_json, scheme_version=project.scheme_version + 1):
        raise InputError("someone changed the project's scheme in the meantime: try again")
    PastScheme.objects.create(
        project=project, version=project.scheme_version, scheme_json=project.scheme_json
    )
    project.scheme_json = scheme_json
    project.scheme_version += 1
