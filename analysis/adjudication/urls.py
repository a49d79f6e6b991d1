from django.urls import include, path

from analysis.adjudication import api, views

project_pages = [
    path("", views.waiting, name="adjudication"),
    path("decided/", views.decided, name="adjudicated"),
    path("next/", views.next_document, name="adjudicate-next"),
    path("unanimous/", views.accept_unanimous, name="accept-unanimous"),
]
project_calls = [
    path("", api.waiting, name="api-adjudication"),
    path("decided/", api.decided, name="api-adjudicated"),
    path("next/", api.next_document, name="api-adjudicate-next"),
    path("unanimous/", api.accept_unanimous, name="api-accept-unanimous"),
]
document_calls = [
    path("", api.document, name="api-adjudicate"),
    path("decisions/", api.decide, name="api-decide"),
    path("send-back/", api.send_back, name="api-adjudicate-send-back"),
]
urlpatterns = [
    path("projects/<id:project_id>/adjudication/", include(project_pages)),
    path("documents/<id:document_id>/adjudication/", views.document, name="adjudicate"),
    path("api/v1/projects/<id:project_id>/adjudication/", include(project_calls)),
    path("api/v1/documents/<id:document_id>/adjudication/", include(document_calls)),
]
