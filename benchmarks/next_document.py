"""Time "next document", and sharing work out, on projects of growing size.

    python -m benchmarks.next_document 1000 100000

Requests go through Django's test client to a database on disk. The figures are the process's own
CPU time, so they leave out the wait for the disk, and other work on the machine.
"""

import os
import statistics
import sys
import tempfile
import time
from collections import defaultdict

import django
from django.core.management import call_command
from django.test.utils import setup_test_environment

CLAIMS = 40
results = defaultdict(list)


def milliseconds(request, *arguments, **options):
    began = time.process_time()
    reply = request(*arguments, **options)
    assert reply.status_code < 400, reply.content
    return 1000 * (time.process_time() - began), reply


def measure(size):
    from annotator.documents.inserting import insert_rows
    from annotator.models import Author, StoredDocument, StoredSet
    from annotator.work import places, pool
    from tests.web.conftest import Person

    admin = Person(f"admin{size}", is_superuser=True)
    project = admin.create(presets=["entities"], overlap=2)
    path, names = f"projects/{project}/", [f"{one}{size}" for one in ("ana", "ben", "cy", "di")]
    ana, ben, cy, _ = (Person(name) for name in names)
    for name in names:
        admin.call(f"{path}members/", {"username": name})
    admin.imports(project, [{"text": f"Ada joined Acme in the year {n}."} for n in range(size)])
    documents = StoredDocument.objects.filter(project=project)

    def once(title, request, *arguments):
        results[title].append(f"{milliseconds(request, *arguments)[0]:.0f}")

    def claims(title, person):
        # Setting up has moved more documents in a second than a team does in a month.
        documents.update(moved_at=0)
        times = []
        for _ in range(CLAIMS):
            took, reply = milliseconds(person.call, f"{path}next/")
            times.append(took)
            if reply.status_code == 200:
                person.call(f"documents/{reply.json()['id']}/finish/")
        results[f"Next: {title}"].append(f"{statistics.median(times):.1f} ({max(times):.0f})")

    def finish_up_to(number):
        author = Author.objects.get(name=names[0])
        had = set(StoredSet.objects.filter(author=author).values_list("document", flat=True))
        ids = documents.order_by("pk").values_list("pk", flat=True)[:number]
        sets = [{"document_id": pk, "author_id": author.pk, "finished": True} for pk in ids]
        with django.db.transaction.atomic():
            insert_rows(StoredSet, [one for one in sets if one["document_id"] not in had])
            places.recount_claims(documents)

    claims("a new project", ana)
    once("Double 20%", admin.patch, f"/api/v1/{path}", {"doubled_percent": 20}, "application/json")
    claims("20% doubled", ben)
    finish_up_to(size // 5)
    claims("a fifth of the project ahead", ana)
    kept, pool.BOOKMARK_SECONDS = pool.BOOKMARK_SECONDS, 0
    claims("the same, without the bookmark", ana)
    pool.BOOKMARK_SECONDS = kept
    once("My work, a fifth finished", ana.get, f"/{path}")
    finish_up_to(size)
    claims("all done", ana)
    given = {"people": names[2:], "count": size // 10}
    once("Preview a tenth for two", admin.call, f"{path}assignments/", given | {"preview": True})
    once("Assign a tenth to two", admin.call, f"{path}assignments/", given)
    claims("a tenth assigned", cy)
    once("My work, a tenth assigned", cy.get, f"/{path}")
    once("Who gets what", admin.get, f"/{path}sharing/")
    once("Take a tenth back", admin.delete, f"/api/v1/{path}assignments/?person={names[2]}")
    pilot = {"name": "Pilot", "people": names[1:], "count": 30, "among": "all"}
    once("Start a round of 30", admin.call, f"{path}rounds/start/", pilot)
    once("Rounds", admin.get, f"/{path}dashboard/rounds/")


if __name__ == "__main__":
    sizes = [int(size) for size in sys.argv[1:]] or [1000, 100_000]
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(SPANWISE_DATA=folder, DJANGO_SETTINGS_MODULE="spanwise.settings")
        django.setup()
        setup_test_environment()
        call_command("migrate", verbosity=0)
        for size in sizes:
            measure(size)
    for name, row in {"Milliseconds: median (slowest)": sizes, **results}.items():
        print(f"{name:40}", *(f"{cell:>12}" for cell in row))
