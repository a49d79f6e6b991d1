from django.urls import path

from analysis.crowd.managing import link_views, links_api, worker_views, workers_api

_LINK, _WORKER = "links/<id:link_id>/", "workers/<id:worker_id>/"

pages = [
    path("links/", link_views.link_list, name="links"),
    path("links/new/", link_views.new_link, name="new-link"),
    path(_LINK, link_views.link_page, name="link"),
    path(f"{_LINK}edit/", link_views.edit_link, name="edit-link"),
    path(f"{_LINK}copy/", link_views.copy_link, name="copy-link"),
    path(f"{_LINK}close/", link_views.close_link, name="close-link"),
    path(f"{_LINK}revoke/", link_views.revoke_link, name="revoke-link"),
    path(f"{_LINK}review/", worker_views.review, name="review"),
    path(f"{_LINK}review/file/", worker_views.download_review, name="review-file"),
    path(f"{_LINK}erase/", worker_views.erase_link, name="erase-link"),
    path("workers/", worker_views.worker_list, name="workers"),
    path("workers/questionnaire/", worker_views.questionnaire, name="questionnaire"),
    path(_WORKER, worker_views.worker_page, name="worker"),
    path(f"{_WORKER}stop/", worker_views.stop_worker, name="stop-worker"),
    path(f"{_WORKER}reinstate/", worker_views.reinstate_worker, name="reinstate-worker"),
    path(f"{_WORKER}erase/", worker_views.erase_worker, name="erase-worker"),
]
calls = [
    path("links/", links_api.links, name="api-links"),
    path(_LINK, links_api.link, name="api-link"),
    path(f"{_LINK}readiness/", links_api.readiness, name="api-readiness"),
    path(f"{_LINK}copy/", links_api.copy, name="api-copy-link"),
    path(f"{_LINK}revoke/", links_api.revoke, name="api-revoke-link"),
    path(f"{_LINK}review/", workers_api.review, name="api-review"),
    path(f"{_LINK}review/file/", workers_api.download_review, name="api-review-file"),
    path(f"{_LINK}erase/", workers_api.erase_link, name="api-erase-link"),
    path("workers/", workers_api.workers, name="api-workers"),
    path("workers/questionnaire/", workers_api.questionnaire, name="api-questionnaire"),
    path(_WORKER, workers_api.worker, name="api-worker"),
    path(f"{_WORKER}items/", workers_api.items, name="api-worker-items"),
    path(f"{_WORKER}stop/", workers_api.stop, name="api-stop-worker"),
    path(f"{_WORKER}reinstate/", workers_api.reinstate, name="api-reinstate-worker"),
    path(f"{_WORKER}resume/", workers_api.resume, name="api-resume-worker"),
    path(f"{_WORKER}erase/", workers_api.erase_worker, name="api-erase-worker"),
]
