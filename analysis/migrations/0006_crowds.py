import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("analysis", "0005_evaluations"),
        ("annotator", "0009_teams"),
    ]

    operations = [
        migrations.CreateModel(
            name="Doorway",
            fields=[
                ("seen_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("requests", models.PositiveIntegerField(default=0)),
                ("key", models.CharField(max_length=64, primary_key=True, serialize=False)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="KeptOverview",
            fields=[
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="annotator.project",
                    ),
                ),
                ("due_at", models.DateTimeField()),
                ("rested_at", models.DateTimeField()),
                ("last_job", models.PositiveIntegerField(default=0)),
                ("state", models.CharField(blank=True, max_length=32)),
                ("made_at", models.DateTimeField(null=True)),
                ("size", models.PositiveIntegerField(default=0)),
                ("standings", models.BinaryField(null=True)),
                ("summary", models.BinaryField(null=True)),
                ("people", models.BinaryField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="DismissedFlag",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=10)),
                ("layer", models.PositiveIntegerField(null=True)),
                ("finished", models.PositiveIntegerField()),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotator.author",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Link",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=120)),
                ("token", models.CharField(max_length=40, unique=True)),
                (
                    "platform",
                    models.CharField(
                        choices=[
                            ("prolific", "Prolific"),
                            ("connect", "CloudResearch Connect"),
                            ("plain", "A plain link"),
                        ],
                        default="prolific",
                        max_length=10,
                    ),
                ),
                ("id_parameter", models.CharField(default="PROLIFIC_PID", max_length=50)),
                ("most_workers", models.PositiveIntegerField(default=100)),
                ("most_items", models.PositiveIntegerField(default=60)),
                ("closes_at", models.DateTimeField(blank=True, null=True)),
                ("revoked_at", models.DateTimeField(null=True)),
                ("claim_minutes", models.FloatField(default=30)),
                ("consent", models.TextField(blank=True)),
                ("instructions", models.TextField(blank=True)),
                ("questions", models.JSONField(blank=True, default=list)),
                ("pass_mark", models.PositiveSmallIntegerField(default=70)),
                ("check_percent", models.PositiveSmallIntegerField(default=25)),
                ("least_accuracy", models.PositiveSmallIntegerField(default=70)),
                ("suggestions", models.BooleanField(default=False)),
                ("endings", models.JSONField(blank=True, default=dict)),
                ("reward", models.FloatField(blank=True, null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotator.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                ("seen_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("requests", models.PositiveIntegerField(default=0)),
                (
                    "author",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="annotator.author",
                    ),
                ),
                ("given_id", models.CharField(max_length=200, null=True)),
                ("secret", models.CharField(blank=True, db_index=True, max_length=64)),
                ("resume_secret", models.CharField(blank=True, max_length=64)),
                ("resume_until", models.DateTimeField(null=True)),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("consent", "Consent"),
                            ("instructions", "Instructions"),
                            ("questions", "Questions"),
                            ("practice", "Practice"),
                            ("test", "Test"),
                            ("task", "Task"),
                            ("ended", "Ended"),
                        ],
                        default="consent",
                        max_length=12,
                    ),
                ),
                (
                    "outcome",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("completed", "Completed"),
                            ("declined", "Did not consent"),
                            ("unqualified", "Failed the test"),
                            ("stopped", "Stopped"),
                            ("no_work", "Found no work"),
                            ("left", "Left early"),
                        ],
                        max_length=12,
                    ),
                ),
                ("answers", models.JSONField(default=dict)),
                ("reinstated", models.BooleanField(default=False)),
                ("has_place", models.BooleanField(default=True)),
                ("joined_at", models.DateTimeField(auto_now_add=True)),
                ("consented_at", models.DateTimeField(null=True)),
                ("ended_at", models.DateTimeField(null=True)),
                (
                    "link",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="workers",
                        to="analysis.link",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotator.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                (
                    "set",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="annotator.storedset",
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("score", models.FloatField(null=True)),
                ("late", models.BooleanField(default=False)),
                ("tokens_version", models.PositiveIntegerField(default=0)),
                (
                    "worker",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="analysis.worker",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="DoneComment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=32)),
                (
                    "set",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotator.storedset",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("set", "digest"), name="done_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="Shortlist",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("layer", models.PositiveIntegerField()),
                ("documents", models.JSONField()),
                ("ranked_at", models.DateTimeField(auto_now=True)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotator.project",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("project", "layer"), name="one_shortlist_a_layer"
                    )
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="worker",
            constraint=models.UniqueConstraint(
                models.F("project"),
                django.db.models.functions.text.Lower("given_id"),
                name="one_worker_an_id",
            ),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.UniqueConstraint(
                fields=("worker", "number"), name="one_item_a_number"
            ),
        ),
    ]
