from collections import defaultdict

from django.db.models.functions import Substr
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from annotator.access import access_project
from annotator.corpus.limits import MAX_NAME_LENGTH
from annotator.documents.reading import project_documents
from annotator.models import Role, StoredSet
from annotator.pages import page_of, project_page

OPENING_LENGTH = 160


@require_safe
def document_list(request: HttpRequest, project_id: int) -> HttpResponse:
    member = access_project(request, project_id, Role.CURATOR)
    documents = project_documents(member.project).order_by("pk")
    if query := request.GET.get("q", "").strip()[:MAX_NAME_LENGTH]:
        documents = documents.filter(name__icontains=query)
    opening = Substr("text", 1, OPENING_LENGTH)
    page = page_of(request, documents.values("pk", "name", "split", opening=opening))
    sets = defaultdict(list)
    on_page = StoredSet.objects.filter(document__in=[row["pk"] for row in page])
    for row in on_page.exclude(author__kind="model").select_related("author").order_by("author"):
        sets[row.document_id].append(row)
    return project_page(
        request,
        member,
        "documents/list.html",
        page=page,
        rows=[(row, sets[row["pk"]]) for row in page],
        query=query,
        tab="documents",
    )
