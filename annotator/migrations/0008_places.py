from collections import defaultdict
from itertools import islice, pairwise
from typing import Any

from django.db import migrations, models
from django.db.models.functions import Cast, Greatest

LONGEST_GAP_SECONDS = 300


def carry_over(apps: Any, schema_editor: Any) -> None:
    # Nobody must lose a document in the middle of a study.
    apps.get_model("annotator", "Project").objects.update(claim_minutes=0)
    documents = apps.get_model("annotator", "StoredDocument").objects
    documents.filter(is_check=True).update(purpose="check")


def time_past_work(apps: Any, schema_editor: Any) -> None:
    sets, log = (apps.get_model("annotator", name).objects for name in ("StoredSet", "LoggedEdit"))
    opened = iter(sets.exclude(opened_at=None).values_list("pk", "opened_at", "finished_at"))
    while some := list(islice(opened, 500)):
        edited = defaultdict(list)
        for pk, at in log.filter(set__in=[one[0] for one in some]).values_list("set", "at"):
            edited[pk].append(at)
        for pk, start, end in some:
            times = [at for at in (start, *edited[pk], end) if at and at <= (end or at)]
            gaps = ((later - at).total_seconds() for at, later in pairwise(sorted(times)))
            seconds = sum(min(gap, LONGEST_GAP_SECONDS) for gap in gaps)
            sets.filter(pk=pk).update(active_seconds=seconds)


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0007_live_models"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="storeddocument",
            name="queue_order",
        ),
        migrations.AddField(
            model_name="author",
            name="excluded",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="author",
            name="is_worker",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="project",
            name="claim_minutes",
            field=models.FloatField(default=4320),
        ),
        migrations.AddField(
            model_name="project",
            name="doubled_percent",
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="project",
            name="pool",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="project",
            name="tiebreaks",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="storeddocument",
            name="disputed",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="storeddocument",
            name="doubled",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="storeddocument",
            name="purpose",
            field=models.CharField(
                blank=True,
                choices=[
                    ("practice", "Practice"),
                    ("test", "Test"),
                    ("check", "Check"),
                    ("tiebreak", "Tiebreak"),
                ],
                default="",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="storedset",
            name="active_seconds",
            field=models.FloatField(default=0),
        ),
        migrations.AddField(
            model_name="storedset",
            name="assigned",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="storedset",
            name="expired",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="storedset",
            name="purpose",
            field=models.CharField(
                blank=True,
                choices=[
                    ("practice", "Practice"),
                    ("test", "Test"),
                    ("check", "Check"),
                    ("tiebreak", "Tiebreak"),
                ],
                default="",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="storedset",
            name="resumed_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.RunPython(carry_over),
        migrations.RunPython(time_past_work),
        migrations.RemoveField(
            model_name="storeddocument",
            name="is_check",
        ),
        migrations.AddIndex(
            model_name="storeddocument",
            index=models.Index(fields=["project", "purpose"], name="documents_by_purpose"),
        ),
        migrations.AddIndex(
            model_name="storedset",
            index=models.Index(
                condition=models.Q(("finished", False), ("skipped", False)),
                fields=["author", "expired", "id"],
                name="unfinished_sets",
            ),
        ),
        migrations.AddField(
            model_name="storeddocument",
            name="filled",
            field=models.GeneratedField(
                db_persist=True,
                expression=Greatest(
                    models.F("claims")
                    - Cast("doubled", models.IntegerField())
                    - Cast("disputed", models.IntegerField()),
                    0,
                    output_field=models.IntegerField(),
                ),
                output_field=models.IntegerField(),
            ),
        ),
        migrations.AddIndex(
            model_name="storeddocument",
            index=models.Index(
                fields=["project", "-filled", "-priority", "id"], name="queue_order"
            ),
        ),
    ]
