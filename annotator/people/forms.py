from django import forms
from django.contrib.auth.forms import (
    AuthenticationForm,
    PasswordChangeForm,
    SetPasswordMixin,
    UserCreationForm,
)
from django.contrib.auth.password_validation import validate_password

from annotator.models import Role, User
from annotator.people.actions import find_user


class SignInForm(AuthenticationForm):
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": "That username and password do not match.",
    }

    def clean_username(self) -> str:
        # Phones capitalise the first letter.
        typed: str = self.cleaned_data["username"]
        user = find_user(typed)
        return user.username if user else typed


def _password_fields(label: str) -> tuple[forms.CharField, forms.CharField]:
    first, again = SetPasswordMixin.create_password_fields(label, f"{label} again")
    first.help_text, again.help_text = "At least 8 characters, and not a common password.", ""
    return first, again


class SetupForm(UserCreationForm):  # type: ignore[type-arg]
    password1, password2 = _password_fields("Password")

    class Meta:
        model = User
        fields = ["username"]
        help_texts = {"username": ""}


class PasswordForm(PasswordChangeForm):
    new_password1, new_password2 = _password_fields("New password")


class MemberForm(forms.Form):
    username = forms.CharField(max_length=150)
    role = forms.ChoiceField(choices=Role.choices)


class NewMemberForm(MemberForm):
    password = forms.CharField(
        required=False,
        strip=False,
        validators=[validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password", "placeholder": "Generate one"}),
    )
    field_order = ["username", "password", "role"]
