"""Builds the marked project in the site that the environment names, and prints how to walk it."""

import json

from spanwise.cli.site import open_site


def cookies(client):
    return {name: one.value for name, one in client.cookies.items()}


if __name__ == "__main__":
    open_site()
    from django.conf import settings

    settings.ALLOWED_HOSTS.append("testserver")
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    from tests.guards.marked import Marked

    world = Marked()
    plan = {
        "urls": world.urls,
        "more_urls": world.more_urls,
        "sent_back": world.sent_back,
        "admin": cookies(world.admin),
        "ben": cookies(world.people["ben"]),
        "workers": {one.home: cookies(one) for one in [world.worker, *world.visitors]},
    }
    print(json.dumps(plan))
