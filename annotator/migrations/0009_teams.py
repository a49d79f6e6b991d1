import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0008_places"),
    ]

    operations = [
        migrations.CreateModel(
            name="AuditEvent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("who", models.CharField(blank=True, max_length=150)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("role", "Role"),
                            ("invitation", "Invitation"),
                            ("reset", "Reset"),
                            ("scheme", "Scheme"),
                            ("export", "Export"),
                            ("deletion", "Deletion"),
                            ("crowd", "Crowd"),
                            ("sharing", "Sharing"),
                        ],
                        max_length=10,
                    ),
                ),
                ("what", models.TextField()),
                ("at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="Deletion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("of_project", models.BooleanField(default=False)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("deleting", "Deleting"),
                            ("deleted", "Deleted"),
                            ("restoring", "Restoring"),
                            ("restored", "Restored"),
                            ("purging", "Purging"),
                            ("purged", "Purged"),
                        ],
                        db_index=True,
                        max_length=10,
                    ),
                ),
                ("who", models.CharField(max_length=150)),
                ("at", models.DateTimeField(auto_now_add=True)),
                ("documents", models.PositiveIntegerField()),
                ("first_name", models.TextField(blank=True)),
                ("done", models.PositiveIntegerField(default=0)),
                ("last_purged", models.BigIntegerField(default=0)),
                ("chosen", models.BinaryField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="FileChunk",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=400)),
                ("number", models.PositiveIntegerField()),
                ("content", models.BinaryField()),
                ("stored_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("role", models.CharField(max_length=10)),
                ("note", models.CharField(blank=True, max_length=100)),
                ("people", models.PositiveIntegerField(default=1)),
                ("joined", models.PositiveIntegerField(default=0)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("expires_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Renaming",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("old", models.TextField()),
                ("new", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Round",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=250)),
                ("holds_pool", models.BooleanField(default=False)),
                ("started_at", models.DateTimeField(null=True)),
                ("closed_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="SiteKey",
            fields=[
                ("id", models.PositiveIntegerField(default=1, primary_key=True, serialize=False)),
                ("value", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="StandIn",
            fields=[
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
            ],
        ),
        migrations.RemoveIndex(
            model_name="storedset",
            name="sets_by_author",
        ),
        migrations.AddField(
            model_name="author",
            name="bookmark",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="storeddocument",
            name="moved_at",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddIndex(
            model_name="sendback",
            index=models.Index(
                condition=models.Q(("closed_at", None)),
                fields=["author", "id"],
                name="out_in_order",
            ),
        ),
        migrations.AddIndex(
            model_name="storeddocument",
            index=models.Index(fields=["project", "moved_at"], name="documents_by_move"),
        ),
        migrations.AddIndex(
            model_name="storedset",
            index=models.Index(fields=["author", "finished", "job"], name="sets_by_author"),
        ),
        migrations.AddField(
            model_name="auditevent",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="annotator.project",
            ),
        ),
        migrations.AddField(
            model_name="deletion",
            name="bin",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="annotator.project",
            ),
        ),
        migrations.AddField(
            model_name="deletion",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="annotator.project",
            ),
        ),
        migrations.AddConstraint(
            model_name="filechunk",
            constraint=models.UniqueConstraint(
                fields=("name", "number"), name="one_chunk_a_number"
            ),
        ),
        migrations.AddField(
            model_name="invitation",
            name="author",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="annotator.author",
            ),
        ),
        migrations.AddField(
            model_name="invitation",
            name="maker",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotator.author"
            ),
        ),
        migrations.AddField(
            model_name="renaming",
            name="deletion",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="renamings",
                to="annotator.deletion",
            ),
        ),
        migrations.AddField(
            model_name="round",
            name="guidelines",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="annotator.guidelines",
            ),
        ),
        migrations.AddField(
            model_name="round",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="annotator.project",
            ),
        ),
        migrations.AddField(
            model_name="standin",
            name="original",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotator.author"
            ),
        ),
        migrations.AddConstraint(
            model_name="round",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="one_round_a_name"),
        ),
    ]
