import gc
import os
from wsgiref.types import WSGIApplication

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from whitenoise import WhiteNoise

from spanwise.assets import collect
from spanwise.processes import end_with_parent, prepare_process

end_with_parent()
prepare_process()
os.environ["DJANGO_SETTINGS_MODULE"] = "spanwise.settings"
application: WSGIApplication = get_wsgi_application()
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
