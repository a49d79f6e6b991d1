from django.apps import AppConfig
from django.urls import register_converter
from django.urls.converters import IntConverter


class IdConverter(IntConverter):
    # A longer number overflows the database's integers.
    regex = "[0-9]{1,18}"


class AnnotatorConfig(AppConfig):
    name = "annotator"

    def ready(self) -> None:
        register_converter(IdConverter, "id")
