from django.urls import include, path

from analysis.dashboard import api as dashboard_api
from analysis.dashboard import views as dashboard
from analysis.rules import urls as rules
from analysis.runs import api as runs_api
from analysis.runs import views as runs

project_pages = [
    path("dashboard/", dashboard.dashboard, name="dashboard"),
    path("dashboard/layers/<id:layer_id>/", dashboard.layer_section, name="dashboard-layer"),
    path("models/", runs.models_page, name="models"),
    path("models/settings/", runs.save_settings, name="suggestions"),
    path("models/<id:author_id>/suggesting/", runs.set_suggesting, name="suggesting"),
    path("models/<id:author_id>/file/", runs.model_file, name="model-file"),
    path("runs/<slug:kind>/", runs.start_run, name="run"),
    path("rules/", include(rules.pages)),
]
project_calls = [
    path("agreement/", dashboard_api.agreement, name="api-agreement"),
    path("scores/", dashboard_api.scores, name="api-scores"),
    path("progress/", dashboard_api.progress, name="api-progress"),
    path("progress/people/", dashboard_api.people_progress, name="api-people-progress"),
    path("suggestions/", runs_api.settings, name="api-suggestions"),
    path("runs/<slug:kind>/", runs_api.start_run, name="api-run"),
    path("models/", runs_api.models, name="api-models"),
    path("models/<id:author_id>/", runs_api.model, name="api-model"),
    path("models/<id:author_id>/file/", runs_api.model_file, name="api-model-file"),
    path("rules/", include(rules.calls)),
]
urlpatterns = [
    path("projects/<id:project_id>/", include(project_pages)),
    path("api/v1/projects/<id:project_id>/", include(project_calls)),
]
