import gc
import os
from wsgiref.types import WSGIApplication

import django
from django.conf import settings
from whitenoise import WhiteNoise

from spanwise.assets import collect
from spanwise.charsets import Handler
from spanwise.processes import end_with_parent, prepare_process

end_with_parent()
prepare_process()
os.environ["DJANGO_SETTINGS_MODULE"] = "spanwise.settings"
django.setup(set_prefix=False)
application: WSGIApplication = Handler()
if not settings.DEBUG:
    # In front of Django, since the editor asks for dozens of files at once.
    application = WhiteNoise(
        application,
        root=collect(),
        prefix=settings.STATIC_URL,
        immutable_file_test=lambda path, url: True,
        allow_all_origins=False,
    )
# Otherwise a page that reads many rows has the collector walk all of Django again and again.
gc.freeze()
gc.set_threshold(10_000)
