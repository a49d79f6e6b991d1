from rest_framework.decorators import api_view
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.access import access_project
from annotator.documents.reading import project_documents
from annotator.models import Role


class DocumentPages(PageNumberPagination):
    page_size = 500


@api_view(["GET"])
def documents(request: Request, project_id: int) -> Response:
    project = access_project(request, project_id, Role.CURATOR).project
    pages = DocumentPages()
    rows = pages.paginate_queryset(
        project_documents(project).order_by("pk").values("id", "name", "split"), request
    )
    return pages.get_paginated_response(rows)
