from typing import Any

from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.access import access_job
from annotator.models import Job


def job_json(job: Job) -> dict[str, Any]:
    return {
        "id": job.pk,
        "title": job.title,
        "state": str(job.state),
        "step": job.step,
        "done": job.done,
        "total": job.total,
        "error": job.error or None,
        "summary": job.result.get("summary"),
        "notes": job.result.get("notes", {}),
    }


@api_view(["GET"])
def job(request: Request, job_id: int) -> Response:
    return Response(job_json(access_job(request, job_id)[1]))
