from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("analysis", "0002_targets")]

    operations = [
        migrations.AddField(
            "storedrule", "name", models.CharField(blank=True, default="", max_length=250)
        ),
        migrations.AddField("storedrule", "position", models.PositiveIntegerField(default=0)),
        migrations.AddField("storedrule", "tagger", models.PositiveIntegerField(null=True)),
        migrations.AddField("storedrule", "mentions", models.JSONField(default=dict)),
        migrations.AddField("storedrule", "trained_on", models.JSONField(default=list)),
    ]
