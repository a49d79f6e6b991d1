from tests.web.conftest import admin, ana, ben, cleo, project  # noqa: F401
