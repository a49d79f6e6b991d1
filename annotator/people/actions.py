"""Accounts, and who belongs to a project."""

from typing import TypedDict

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.crypto import get_random_string, salted_hmac

from annotator.corpus.errors import InputError
from annotator.models import Author, Project, Role, StoredDocument, StoredSet, User
from annotator.work.places import recount_claims

# No letters or digits that look alike, since people copy these by hand.
PASSWORD_ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"


class Added(TypedDict):
    """`password` is null unless one was generated."""

    username: str
    role: str
    is_new: bool
    password: str | None


def members() -> QuerySet[Author]:
    return Author.with_staged.exclude(role="")


def find_user(username: str) -> User | None:
    """Letter case does not tell accounts apart."""
    return User.objects.filter(username__iexact=User.normalize_username(username)).first()


def new_user(username: str) -> User:
    """An unsaved account, once its name has been checked."""
    user = User(username=User.normalize_username(username))
    try:
        user.full_clean(exclude=["password"])
    except ValidationError as error:
        raise InputError(f"{username!r}: {' '.join(error.messages)}") from None
    return user


def setup_token() -> str | None:
    """The secret that creates the first administrator. It is void once there is one."""
    if User.objects.filter(is_superuser=True).exists():
        return None
    return salted_hmac("setup", "first administrator", algorithm="sha256").hexdigest()[:40]


def setup_link() -> str | None:
    token = setup_token()
    return token and settings.PUBLIC_URL + reverse("setup", args=[token])


@transaction.atomic
def add_member(project: Project, user: User, role: str) -> Author:
    """Add `user`, or change their role. Imported work under their name becomes theirs."""
    people = Author.with_staged.filter(project=project, kind="person")
    member = (
        people.filter(name=user.username).first()
        or people.filter(name__iexact=user.username, user=None).first()
        or Author(kind="person")
    )
    member.name = user.username
    # Should an import have staged this author, its failure must not take the member with it.
    member.user, member.job, member.project = user, None, project
    set_role(member, role)
    return member


def add_person(project: Project, username: str, password: str, role: str) -> Added:
    """Add the account with this name, creating it if there is none."""
    user = find_user(username)
    if user and password:
        raise InputError(
            f"{user.username} already has an account. Leave the password empty to add them, "
            "or choose another name."
        )
    is_new, generated = user is None, None
    if user is None:
        user = new_user(username)
        if not password:
            generated = "-".join(get_random_string(4, PASSWORD_ALPHABET) for _ in range(4))
        user.set_password(password or generated)
        user.save()
    add_member(project, user, role)
    return Added(username=user.username, role=role, is_new=is_new, password=generated)


@transaction.atomic
def set_role(member: Author, role: str) -> None:
    """No role removes the member. Their work stays, and their open claims go to others."""
    managers = members().filter(project=member.project_id, role=Role.MANAGER)
    if member.manages and role != Role.MANAGER and managers.count() == 1:
        raise InputError(f"{member.name} is the project's only manager: name another first")
    member.role = role
    member.save()
    held = StoredSet.objects.filter(author=member, finished=False).values("document")
    recount_claims(StoredDocument.objects.filter(pk__in=held))
