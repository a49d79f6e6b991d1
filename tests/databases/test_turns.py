"""With several workers, a project's jobs still run one by one, and none is forgotten."""

from django.utils import timezone
from django_tasks_db.models import DBTaskResult

from annotator.jobs.running import recover_jobs, run_job, start_job
from annotator.models import Job, Project


def note_the_other(run):
    """Meanwhile, another worker takes the task of each later job."""
    following = Job.objects.filter(pk__gt=run.job.pk).order_by("pk")
    for job in following:
        run_job.call(job.pk)
    run.finish("", {}, states=[job.state for job in following.all()])


def tasks():
    return [one.args_kwargs["args"][0] for one in DBTaskResult.objects.all()]


def test_a_job_waits_for_those_before_it_in_its_project_and_queue(db):
    ours, theirs = Project.objects.create(), Project.objects.create()
    places = [(ours, "files"), (ours, "files"), (ours, "models"), (theirs, "files")]
    first, second, *_ = (start_job(one, "", note_the_other, queue) for one, queue in places)
    DBTaskResult.objects.all().delete()
    run_job.call(first.pk)
    assert Job.objects.get(pk=first.pk).result["states"] == ["queued", "done", "done"]
    assert tasks() == [second.pk]


def test_a_job_whose_task_died_with_a_worker_gets_another(db):
    job = start_job(Project.objects.create(), "", note_the_other, "files")
    DBTaskResult.objects.all().delete()
    recover_jobs()
    assert tasks() == []
    Job.objects.update(lease_until=timezone.now())
    recover_jobs()
    recover_jobs()
    assert tasks() == [job.pk]
