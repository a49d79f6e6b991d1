from django.urls import include, path

from annotator.deleting import api, views

calls = [
    path("projects/<id:project_id>/deletion/", api.delete_project, name="api-delete-project"),
    path(
        "projects/<id:project_id>/documents/deletion/",
        api.delete_documents,
        name="api-delete-documents",
    ),
    path("deletions/", api.deletions, name="api-deletions"),
    path("deletions/<id:deletion_id>/", api.deletion, name="api-deletion"),
    path("deletions/<id:deletion_id>/renamed/", api.renamed, name="api-renamed"),
    path("deletions/<id:deletion_id>/restore/", api.restore, name="api-restore-deleted"),
    path("deletions/<id:deletion_id>/purge/", api.purge, name="api-purge"),
]
urlpatterns = [
    path("projects/<id:project_id>/delete/", views.delete_project, name="delete-project"),
    path(
        "projects/<id:project_id>/documents/delete/",
        views.delete_documents,
        name="delete-documents",
    ),
    path("deleted/", views.deleted, name="deleted"),
    path("deleted/<id:deletion_id>/", views.deletion, name="deletion"),
    path("deleted/<id:deletion_id>/restore/", views.restore, name="restore-deleted"),
    path("deleted/<id:deletion_id>/purge/", views.purge, name="purge"),
    path("api/v1/", include(calls)),
]
