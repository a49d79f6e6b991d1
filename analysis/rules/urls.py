from django.urls import path

from analysis.rules import api, views

pages = [
    path("", views.rules_page, name="rules"),
    path("<id:rule_id>/delete/", views.delete_rule, name="delete-rule"),
]
calls = [
    path("", api.rules, name="api-rules"),
    path("<id:rule_id>/", api.rule, name="api-rule"),
]
