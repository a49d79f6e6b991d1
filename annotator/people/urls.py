from django.contrib.auth.views import LogoutView
from django.urls import include, path

from annotator.audit import api as audit_api
from annotator.audit import views as audit
from annotator.people import api, joining, links_api, members, views

project_pages = [
    path("people/", members.people, name="people"),
    path("people/<id:member_id>/role/", members.change_role, name="role"),
    path("people/<id:member_id>/remove/", members.removal, name="removal"),
    path(
        "invitations/<id:invitation_id>/revoke/",
        members.revoke_invitation,
        name="revoke-invitation",
    ),
    path("audit/", audit.log, name="audit"),
]
project_calls = [
    path("members/", api.members, name="api-members"),
    path("members/<str:username>/", api.member, name="api-member"),
    path("former-members/", api.former_members, name="api-former-members"),
    path("accounts/", api.accounts, name="api-accounts"),
    path("invitations/", links_api.invitation_list, name="api-invitations"),
    path("invitations/<id:invitation_id>/", links_api.invitation, name="api-invitation"),
    path("audit/", audit_api.events, name="api-audit"),
]
# spanwise/logs.py knows how the addresses with a token begin.
urlpatterns = [
    path("setup/<slug:token>/", joining.setup, name="setup"),
    path("invite/<slug:token>/", joining.invitation, name="invitation"),
    path("reset/<slug:token>/", joining.reset, name="reset"),
    path("sign-in/", views.SignIn.as_view(), name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("account/", views.account, name="account"),
    path("account/revoke-token/", views.revoke_token, name="revoke-token"),
    path("accounts/", views.account_list, name="all-accounts"),
    path("accounts/<id:user_id>/reset-link/", views.reset_link, name="reset-link"),
    path("projects/<id:project_id>/", include(project_pages)),
    path("api/v1/accounts/", links_api.account_list, name="api-all-accounts"),
    path("api/v1/accounts/<str:username>/reset-link/", links_api.reset_link, name="api-reset-link"),
    path("api/v1/projects/<id:project_id>/", include(project_calls)),
]
