from tests.web.conftest import admin, ana, ben, cleo, project  # noqa: F401
from tests.web.described import replies_are_as_described  # noqa: F401
