from django.urls import path

from analysis.crowd.managing import links_api, workers_api

_LINK, _WORKER = "links/<id:link_id>/", "workers/<id:worker_id>/"

calls = [
    path("links/", links_api.links, name="api-links"),
    path(_LINK, links_api.link, name="api-link"),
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
