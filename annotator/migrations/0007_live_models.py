from typing import Any

from django.db import migrations, models


def leave_as_they_were(apps: Any, schema_editor: Any) -> None:
    """What annotators are shown must not change in the middle of a study."""
    apps.get_model("annotator", "Project").objects.update(learns=False, blind_percent=0)


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0006_adjudication"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="storeddocument",
            name="queue_order",
        ),
        migrations.AddField(
            model_name="author",
            name="series",
            field=models.CharField(blank=True, default="", max_length=20),
        ),
        migrations.AddField(
            model_name="job",
            name="background",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="project",
            name="blind_percent",
            field=models.PositiveSmallIntegerField(default=10),
        ),
        migrations.AddField(
            model_name="project",
            name="learns",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="project",
            name="uncertain_first",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="storeddocument",
            name="is_check",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="storeddocument",
            name="priority",
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AddIndex(
            model_name="storeddocument",
            index=models.Index(
                fields=["project", "-claims", "-priority", "id"], name="queue_order"
            ),
        ),
        migrations.RunPython(leave_as_they_were, migrations.RunPython.noop),
    ]
