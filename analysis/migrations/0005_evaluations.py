import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("analysis", "0004_live_models"),
        ("annotator", "0007_live_models"),
    ]

    operations = [
        migrations.CreateModel(
            name="StoredEvaluation",
            fields=[
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="annotator.job",
                    ),
                ),
                ("layer", models.PositiveIntegerField()),
                ("report", models.BinaryField()),
                (
                    "model",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotator.author",
                    ),
                ),
            ],
        ),
    ]
