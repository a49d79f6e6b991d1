from django.urls import include, path

from analysis.crowd.gold import api, views

pages = [
    path("", views.checks, name="checks"),
    path("rescoring/", views.rescore, name="rescore"),
    path("<id:document_id>/", views.check, name="check"),
]
calls = [
    path("", api.checks, name="api-checks"),
    path("summary/", api.checks_summary, name="api-checks-summary"),
    path("rescoring/", api.rescore, name="api-rescore"),
    path("<id:document_id>/", api.check, name="api-check"),
]
urlpatterns = [
    path("projects/<id:project_id>/checks/", include(pages)),
    path("api/v1/projects/<id:project_id>/checks/", include(calls)),
]
