from django.urls import include, path

from annotator.sharing import api, views

project_pages = [
    path("sharing/", views.sharing, name="sharing"),
    path("sharing/assign/", views.assign, name="assign"),
    path("sharing/layers/", views.late_layers, name="late-layers"),
    path("sharing/people/<id:author_id>/", views.holdings, name="holdings"),
    path("rounds/start/", views.start_round, name="start-round"),
]
project_calls = [
    path("assignments/", api.assignments, name="api-assignments"),
    path("assignments/restore/", api.restore, name="api-restore-claim"),
    path("assignments/layers/", api.late_layers, name="api-late-layers"),
    path("rounds/start/", api.start_round, name="api-start-round"),
]
urlpatterns = [
    path("projects/<id:project_id>/", include(project_pages)),
    path("api/v1/projects/<id:project_id>/", include(project_calls)),
]
