from django.apps import AppConfig


class AnalysisConfig(AppConfig):
    name = "analysis"

    def ready(self) -> None:
        # These import models, which cannot be loaded before now.
        from analysis.archiving import archive_models, restore_models
        from analysis.rules.storing import labels_of_rules
        from analysis.runs import live
        from annotator.archives.layout import files_arrived, files_wanted
        from annotator.schemes.usage import rules_wanted
        from annotator.signals import housekeeping, work_arrived

        work_arrived.connect(live.note_work)
        housekeeping.connect(live.start_due)
        rules_wanted.connect(labels_of_rules)
        files_wanted.connect(archive_models)
        files_arrived.connect(restore_models)
