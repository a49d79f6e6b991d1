from urllib.parse import urlencode

from django.db.models.functions import Substr
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST, require_safe

from annotator.access import access_author, access_document, access_project, may_edit
from annotator.corpus.authors import GOLD
from annotator.documents.reading import project_documents
from annotator.documents.views import OPENING_LENGTH
from annotator.models import Author, StoredDocument, StoredSet
from annotator.pages import page_of, project_page
from annotator.work import queue
from annotator.work.viewing import authors_on, show_document


@require_safe
def my_work(request: HttpRequest, project_id: int) -> HttpResponse:
    member = access_project(request, project_id)
    sets = StoredSet.objects.filter(author=member).order_by("finished", "-pk")
    opening = Substr("document__text", 1, OPENING_LENGTH)
    rows = sets.values("document", "document__name", "finished", opening=opening)
    return project_page(
        request,
        member,
        "work/my_work.html",
        tab="work",
        page=page_of(request, rows),
        unfinished=sets.filter(finished=False).count(),
        untouched=set(queue.untouched_claims(member).values_list("document", flat=True)),
        progress=queue.own_progress(member),
        most_counted=queue.MOST_COUNTED,
        has_documents=project_documents(member.project).exists(),
    )


@require_POST
def next_document(request: HttpRequest, project_id: int) -> HttpResponse:
    row = queue.next_document(access_project(request, project_id))
    return redirect("editor", row.pk) if row else redirect("project", project_id)


@require_POST
def give_back(request: HttpRequest, document_id: int) -> HttpResponse:
    member, row = access_document(request, document_id)
    queue.give_back(member, row.pk)
    return redirect("project", row.project_id)


# Going back to a stored copy of the page would show work as it was before the last edits.
@never_cache
@ensure_csrf_cookie
@require_safe
def editor(request: HttpRequest, document_id: int) -> HttpResponse:
    member, row = access_document(request, document_id)
    author = access_author(member, request.GET.get("as"))
    whose = _whose(str(author))
    home = reverse("project", args=[row.project_id])
    return project_page(
        request,
        member,
        "editor/editor.html",
        document=row,
        payload=show_document(member, row, author),
        read_only=not may_edit(member, author),
        views=_views(member, row, author) if member.curates else [],
        urls={
            "project": home,
            "state": reverse("api-document", args=[row.pk]) + whose,
            "edits": reverse("api-edits", args=[row.pk]) + whose,
            "finish": reverse("api-finish", args=[row.pk]) + whose,
            "next": reverse("api-next", args=[row.project_id]) if author == member else "",
            "editor": reverse("editor", args=[0]),
            "done": home,
        },
    )


def _whose(author: str) -> str:
    return "?" + urlencode({"as": author})


def _views(member: Author, row: StoredDocument, current: Author) -> list[dict[str, object]]:
    """Links to each author's work on the document."""
    titles = {str(member): "My work", GOLD: "Gold"}
    for author in authors_on(row).order_by("-kind", "name"):
        titles.setdefault(str(author), str(author))
    page = reverse("editor", args=[row.pk])
    return [
        {"title": title, "url": page + _whose(name), "current": name == str(current)}
        for name, title in titles.items()
    ]
