from django.db import models


class TokenName(models.Model):
    """What its owner calls an API token. Knox keeps the token itself, as a hash."""

    token = models.OneToOneField(
        "knox.AuthToken", models.CASCADE, primary_key=True, related_name="named"
    )
    name = models.CharField(max_length=100)

    def __str__(self) -> str:
        return self.name


class Invitation(models.Model):
    """A link that makes whoever accepts it a member. Revoking it deletes the row."""

    # A manager. The project is theirs.
    maker = models.ForeignKey("annotator.Author", models.CASCADE, related_name="+")
    # Of the link's secret, which is kept nowhere.
    digest = models.CharField(max_length=64, unique=True)
    role = models.CharField(max_length=10)
    # Whose work becomes that of the one person who accepts.
    author = models.ForeignKey("annotator.Author", models.CASCADE, null=True, related_name="+")
    note = models.CharField(max_length=100, blank=True)
    # How many people may accept it, and how many have.
    people = models.PositiveIntegerField(default=1)
    joined = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"invitation {self.pk}"
