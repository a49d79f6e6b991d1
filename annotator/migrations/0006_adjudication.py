from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def credit_curators(apps: Any, schema_editor: Any) -> None:
    """Each of gold's answers was decided by whoever last edited it, where the log tells."""
    log = apps.get_model("annotator", "LoggedEdit").objects.filter(set__author__kind="gold")
    edits = log.exclude(key__startswith="tokens-").order_by("set", "revision")
    last = {}
    columns = ("set", "edit", "undo", "user__username", "username")
    for set_id, edit, undo, user, archived_user in edits.values_list(*columns).iterator():
        if edit["op"] not in ("comment", "reject", "unreject"):
            # Deleting a span takes its relations and chains too, which only the undo shows.
            for entry in (edit, *(undo or ())):
                last[set_id, entry.get("layer")] = user or archived_user
    answers = apps.get_model("annotator", "Answer")._base_manager
    for (set_id, layer), name in last.items():
        decided_by = f"person:{name}" if name == "gold" else name
        answers.filter(set=set_id, layer=layer).update(decided_by=decided_by)


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0005_archives"),
    ]

    operations = [
        migrations.AddField(
            model_name="answer",
            name="decided_by",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.AddField(
            model_name="storedset",
            name="held_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="annotator.author",
            ),
        ),
        migrations.AddField(
            model_name="storedset",
            name="held_until",
            field=models.DateTimeField(null=True),
        ),
        migrations.CreateModel(
            name="SendBack",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("comment", models.TextField()),
                ("sent_at", models.DateTimeField()),
                ("closed_at", models.DateTimeField(null=True)),
                ("skipped", models.BooleanField(default=False)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotator.author",
                    ),
                ),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotator.storeddocument",
                    ),
                ),
                (
                    "sender",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotator.author",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("closed_at", None)),
                        fields=("author", "document"),
                        name="out_once",
                    )
                ],
            },
        ),
        migrations.RunPython(credit_curators, migrations.RunPython.noop),
    ]
