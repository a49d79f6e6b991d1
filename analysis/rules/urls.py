from django.urls import path

from analysis.rules import api, views

pages = [
    path("", views.rules_page, name="rules"),
    path("preview/", views.preview_rules, name="preview-rules"),
    path("learned/<id:author_id>/", views.learned_page, name="learned-rules"),
    path("<id:rule_id>/", views.rules_page, name="edit-rule"),
    path("<id:rule_id>/move/", views.move_rule, name="move-rule"),
    path("<id:rule_id>/delete/", views.delete_rule, name="delete-rule"),
]
calls = [
    path("", api.rules, name="api-rules"),
    path("preview/", api.preview_rules, name="api-preview-rules"),
    path("presets/", api.presets, name="api-rule-presets"),
    path("learned/<id:author_id>/", api.learned, name="api-learned-rules"),
    path("<id:rule_id>/", api.rule, name="api-rule"),
]
