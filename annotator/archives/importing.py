"""From an upload to a new project, which nobody sees until it is whole.

Until then the project is a shell for its jobs, and only the archive's sender can follow them.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import UploadedFile
from django.db import connection, transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone
from msgspec.structs import asdict

from annotator.access import Caller, may_create_projects
from annotator.archives.layout import SETTINGS, Header, files_arrived, sets_arrived
from annotator.archives.people import Namesake, confirmed, new_names
from annotator.archives.reading import Archive, open_archive
from annotator.archives.restoring import Restoring
from annotator.corpus.authors import parse_author
from annotator.corpus.errors import InputError
from annotator.imports.uploads import store_upload
from annotator.jobs.running import Run, start_job
from annotator.models import Author, Deletion, Guidelines, Job, Project, Role, Round, User
from annotator.people.actions import add_member
from annotator.projects.actions import save_scheme
from annotator.storage.sweeping import KEEP_FILES
from annotator.wording import counted


def access_importer(caller: Caller) -> User:
    user: User = caller.user
    if not may_create_projects(user):
        raise PermissionDenied("Only administrators and managers create projects.")
    return user


def access_arrival(caller: Caller, job_id: int) -> Job:
    deleted = Deletion.objects.filter(project__whole=False).values("project")
    jobs = Job.objects.exclude(project__in=deleted).select_related("project")
    return get_object_or_404(jobs, pk=job_id, params__importer=caller.user.pk)


def receive(upload: "UploadedFile[bytes]", importer: User, people: Collection[str] = ()) -> Job:
    """Keep an upload whose header is sound, and fits `people`. The job only holds the file."""
    with open_archive(upload, str(upload.name)) as archive:
        header = archive.header
    confirmed(header, importer, people)
    _remove_old_shells()
    file, name = store_upload([upload])
    with transaction.atomic():
        shell = Project.objects.create(name=header.name, whole=False)
        return shell.jobs.create(
            title=f"Upload {name}",
            params={"importer": importer.pk, "name": name},
            file=file,
            state=Job.State.DONE,
        )


def _remove_old_shells() -> None:
    """They hold nothing but why an import failed. The worker has deleted their files by now."""
    shells = Project.objects.filter(whole=False, created_at__lt=timezone.now() - KEEP_FILES)
    busy = Job.objects.filter(state__in=Job.ACTIVE) | Job.objects.exclude(file="")
    deleted = Deletion.objects.all()
    bins = deleted.exclude(bin=None).values("bin")
    shells = shells.exclude(pk__in=deleted.values("project")).exclude(pk__in=bins)
    shells.exclude(pk__in=busy.values("project")).delete()


@contextmanager
def opened(job: Job) -> Iterator[Archive]:
    with job.file.open() as stream, open_archive(stream, job.params["name"]) as archive:
        yield archive


@transaction.atomic
def start_import(held: Job, name: str, people: Collection[str]) -> Job:
    """`people` are those in the archive who are the accounts of the same name here."""
    # The file passes to the import, and a second click finds it gone.
    if not Job.objects.filter(pk=held.pk).exclude(file="").update(file=""):
        return held.project.jobs.latest("pk")
    if name:
        Project.objects.filter(pk=held.project_id).update(name=name)
    title, file = f"Import {held.params['name']}", str(held.file)
    return start_job(
        held.project, title, import_archive, "files", file, people=list(people), **held.params
    )


def import_archive(run: Run, importer: int, name: str, people: list[str]) -> None:
    if not connection.features.can_return_rows_from_bulk_insert:
        raise InputError(
            "importing an archive needs SQLite 3.35 or later, and the server's is older"
        )
    user = User.objects.get(pk=importer)
    with opened(run.job) as archive:
        header = archive.header
        same = confirmed(header, user, people)
        with run.transaction():
            save_scheme(run.project, archive.scheme)
            authors = _stage_authors(run, header, new_names(header, user, same))
        files_arrived.send(None, run=run, archive=archive, authors=authors)
        Restoring(run, archive, authors).stage()
        sets_arrived.send(None, run=run, archive=archive, authors=authors)
    with run.transaction():
        run.update(file="")
        _publish(run, header, authors, user, same)
    run.job.file.delete(save=False)


def _stage_authors(run: Run, header: Header, names: dict[str, str]) -> dict[str, Author]:
    authors = {
        one.name: Author(
            project=run.project,
            job=run.job,
            kind=parse_author(one.name)[0],
            name=names[one.name],
            suggesting=one.suggesting,
            is_worker=one.is_worker,
            excluded=one.excluded,
        )
        for one in header.authors
    }
    Author.with_staged.bulk_create(authors.values())
    return authors


def _publish(
    run: Run, header: Header, authors: dict[str, Author], importer: User, same: list[Namesake]
) -> None:
    project = run.project
    settings: dict[str, Any] = {name: getattr(header, name) for name in SETTINGS}
    Project.objects.filter(pk=project.pk).update(whole=True, **settings)
    versions: dict[int | None, Guidelines] = {}
    for place, version in enumerate(header.guidelines):
        row = versions[place] = Guidelines.objects.create(project=project, text=version.text)
        Guidelines.objects.filter(pk=row.pk).update(created_at=version.at)
    Round.objects.bulk_create(
        Round(project=project, **asdict(one) | {"guidelines": versions.get(one.guidelines)})
        for one in header.rounds
    )
    linked = {one.author.name for one in same}
    notes, former = {}, []
    for one in header.authors:
        author = authors[one.name]
        if one.name not in linked and author.name != parse_author(one.name)[1]:
            notes[f"author kept as {author.name!r}, since an account here has their name"] = 1
        elif one.role:
            former.append((author.name, one.role))
    summary = (
        f"Imported {counted(header.documents, 'document')}, "
        f"{counted(sum(one.sets for one in header.authors), 'annotation set')} "
        f"and {counted(header.edits, 'edit')}."
    )
    run.finish(summary, notes, former_members=former)
    add_member(project, importer, Role.MANAGER)
    for namesake in same:
        if namesake.role:
            add_member(project, namesake.user, namesake.role, importer)
