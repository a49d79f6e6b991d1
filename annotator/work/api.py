from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.access import access_author, access_document, access_project
from annotator.corpus.edits import parse_edits
from annotator.rest import body
from annotator.work import queue, saving
from annotator.work.viewing import show_document


@api_view(["POST"])
def next_document(request: Request, project_id: int) -> Response:
    member = access_project(request, project_id)
    row = queue.next_document(member)
    return Response(show_document(member, row, member)) if row else Response(status=204)


@api_view(["GET"])
def document(request: Request, document_id: int) -> Response:
    member, row = access_document(request, document_id)
    name = request.query_params.get("as")
    author = access_author(member, name)
    return Response(show_document(member, row, author, everyone=member.curates and not name))


@api_view(["POST"])
def edits(request: Request, document_id: int) -> Response:
    member, row = access_document(request, document_id)
    author = access_author(member, request.query_params.get("as"), to_edit=True)
    batch = parse_edits(body(request).get("edits"))
    return Response({"revision": saving.save_edits(row, author, batch, member.user_id)})


@api_view(["POST"])
def finish(request: Request, document_id: int) -> Response:
    member, row = access_document(request, document_id)
    saving.finish(row, access_author(member, request.query_params.get("as"), to_edit=True))
    return Response({"finished": True})
