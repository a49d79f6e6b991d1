from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotator.access import access_project
from annotator.corpus.errors import InputError
from annotator.models import Role, StoredSet
from annotator.pages import project_page
from annotator.people import actions
from annotator.people.forms import NewMemberForm, PasswordForm, SetupForm, SignInForm, TokenForm
from annotator.people.tokens import make_token, tokens_of
from annotator.projects.forms import OverlapForm


class SignIn(auth_views.LoginView):
    template_name = "people/sign_in.html"
    form_class = SignInForm
    extra_context = {"needs_setup": lambda: actions.setup_token() is not None}


@never_cache
def account(request: HttpRequest) -> HttpResponse:
    """The password and the API tokens. The button that was pressed says which form was sent."""
    user: Any = request.user
    is_token = "make_token" in request.POST
    password_form = PasswordForm(user, None if is_token else request.POST or None)
    token_form = TokenForm(user, request.POST if is_token else None)
    if password_form.is_valid():
        update_session_auth_hash(request, password_form.save())
        messages.success(request, "Your password is changed.")
        return redirect("account")
    token = None
    # Not a redirect: a new token is shown this once, and kept nowhere.
    if token_form.is_valid():
        token = make_token(user, token_form.cleaned_data["name"])
        token_form = TokenForm(user)
    context = {"form": password_form, "token_form": token_form, "token": token}
    return render(request, "people/account.html", {**context, "tokens": tokens_of(user)})


@require_POST
def revoke_token(request: HttpRequest) -> HttpResponse:
    user: Any = request.user
    get_object_or_404(tokens_of(user), pk=request.POST.get("digest")).delete()
    messages.success(request, "The token is revoked.")
    return redirect("account")


@login_not_required
@transaction.atomic
def setup(request: HttpRequest, token: str) -> HttpResponse:
    expected = actions.setup_token()
    if expected is None or not constant_time_compare(token, expected):
        raise Http404
    form = SetupForm(request.POST or None)
    if form.is_valid():
        form.instance.is_superuser = True
        login(request, form.save(), backend="annotator.recognising.Accounts")
        return redirect("projects")
    return render(request, "people/setup.html", {"form": form})


@never_cache
def people(request: HttpRequest, project_id: int) -> HttpResponse:
    member = access_project(request, project_id, Role.MANAGER)
    project = member.project
    form = NewMemberForm(request.POST or None)
    added = None
    if form.is_valid():
        try:
            added = actions.add_person(project, **form.cleaned_data)
            form = NewMemberForm()
        except InputError as error:
            form.add_error(None, str(error))
    team = actions.members().filter(project=project).order_by("name")
    finished = StoredSet.objects.filter(author__in=team, finished=True).values_list("author")
    counts = dict(finished.annotate(Count("pk")))
    # Not a redirect: a new password is shown this once, and kept nowhere.
    return project_page(
        request,
        member,
        "people/people.html",
        tab="people",
        form=form,
        added=added,
        team=[(one, counts.get(one.pk, 0)) for one in team],
        roles=Role.choices,
        overlap_form=OverlapForm(instance=project),
        address=settings.PUBLIC_URL,
    )


@require_POST
def change_role(request: HttpRequest, project_id: int, author_id: int) -> HttpResponse:
    manager = access_project(request, project_id, Role.MANAGER)
    member = get_object_or_404(actions.members(), project=project_id, pk=author_id)
    role = request.POST.get("role")
    if role is None or role not in ("", *Role.values):
        raise Http404
    try:
        actions.set_role(member, role)
    except InputError as error:
        messages.error(request, f"{error}.")
        return redirect("people", project_id)
    outcome = f"is now {'an' if role == Role.ANNOTATOR else 'a'} {role}"
    messages.success(
        request, f"{member.name} {outcome if role else 'is removed. Their work stays'}."
    )
    lost_access = member == manager and not member.manages
    return redirect("projects") if lost_access else redirect("people", project_id)


@require_POST
def change_overlap(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access_project(request, project_id, Role.MANAGER).project
    form = OverlapForm(request.POST, instance=project)
    if form.is_valid():
        project.save(update_fields=["overlap"])
        who = "one person" if project.overlap == 1 else f"{project.overlap} people"
        messages.success(request, f"Each document now goes to {who}.")
    else:
        messages.error(request, f"People per document: {form.errors['overlap'][0]}")
    return redirect("people", project_id)
