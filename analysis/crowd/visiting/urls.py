from django.urls import include, path

from analysis.crowd.visiting import api, views

pages = [
    path("", views.arrive, name="visit"),
    path("<slug:handle>/", views.carry_on, name="visit-worker"),
    path("<slug:handle>/leave/", views.leave, name="visit-leave"),
    path("<slug:handle>/resume/<slug:key>/", views.resume, name="visit-resume"),
    path(
        "<slug:handle>/items/<id:number>/feedback/", views.practice_feedback, name="visit-feedback"
    ),
]
item_calls = [
    path("", api.item, name="api-visit-item"),
    path("edits/", api.edits, name="api-visit-edits"),
    path("finish/", api.finish, name="api-visit-finish"),
    path("skip/", api.skip, name="api-visit-skip"),
    path("feedback/", api.practice_feedback, name="api-visit-feedback"),
]
calls = [
    path("", api.join, name="api-visit"),
    path("<slug:handle>/", api.standing, name="api-visit-worker"),
    path("<slug:handle>/leave/", api.leave, name="api-visit-leave"),
    path("<slug:handle>/instructions/", api.instructions, name="api-visit-instructions"),
    path("<slug:handle>/next/", api.next_item, name="api-visit-next"),
    path("<slug:handle>/items/<id:number>/", include(item_calls)),
]
urlpatterns = [
    path("w/<slug:token>/", include(pages)),
    path("api/v1/w/<slug:token>/", include(calls)),
]
