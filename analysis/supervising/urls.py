from django.urls import include, path

from analysis.supervising import api, views

project_pages = [
    path("overview/", views.overview, name="overview"),
    path("overview/people/<id:author_id>/", views.person_page, name="person"),
    path("overview/people/<id:author_id>/exclude/", views.exclude, name="exclude"),
    path("overview/people/<id:author_id>/flags/", views.dismiss_flags, name="dismiss-flags"),
    path("overview/work/", views.work_list, name="finished-work"),
    path("comments/", views.inbox_page, name="comments"),
    path("comments/done/", views.mark_done, name="comments-done"),
]
project_calls = [
    path("overview/", api.overview, name="api-overview"),
    path("overview/people/", api.people_figures, name="api-overview-people"),
    path("overview/people/<id:author_id>/", api.person_figures, name="api-overview-person"),
    path("overview/work/", api.finished_work, name="api-finished-work"),
    path("authors/<id:author_id>/", api.author, name="api-author"),
    path("inbox/", api.inbox_entries, name="api-inbox"),
]
urlpatterns = [
    path("attention/", views.attention_page, name="attention"),
    path("api/v1/attention/", api.projects_attention, name="api-attention"),
    path("projects/<id:project_id>/", include(project_pages)),
    path("api/v1/projects/<id:project_id>/", include(project_calls)),
]
