"""A study and its workers, through Django's test client."""

from itertools import count

from django.test import Client

from analysis.crowd.models import Item, Link, Outcome
from annotator.models import Author, Project

MOOD = {"name": "mood", "kind": "document", "labels": ["good", "bad"], "required": True}
ENDINGS = {
    one: {"code": f"CODE-{one}", "address": f"https://platform.example/done?cc=CODE-{one}"}
    for one in Outcome.values
}
_numbers = count()


def records(plain=4, **purposes):
    """Documents whose text begins with their purpose, and whose gold is "good"."""
    gold = [{"author": "gold", "labels": {"mood": ["good"]}}]
    return [{"name": f"doc-{n}", "text": f"plain {n}"} for n in range(plain)] + [
        {"name": f"{one}-{n}", "text": f"{one} {n}", "meta": {"check": one}, "annotations": gold}
        for one, many in purposes.items()
        for n in range(many)
    ]


def make_link(project, **fields):
    fields = {"most_items": 3, "check_percent": 0, "endings": ENDINGS, **fields}
    return Link.objects.create(
        project_id=project, name="Study", token=f"token{next(_numbers)}", **fields
    )


def study(admin, documents=None, **fields):
    project = admin.create(layers=[MOOD])
    assert admin.imports(project, documents or records())["state"] == "done"
    return make_link(project, **fields)


def with_suggestions(admin, documents, models, most_items=1, **fields):
    """A link to a project in which each model suggests on the documents that its test picks."""
    for document in documents:
        wanted = [name for name, picks in models.items() if picks(document)]
        made = [{"author": f"model:{name}", "labels": {"mood": [name]}} for name in wanted]
        document["annotations"] = [*document.get("annotations", ()), *made]
    link = study(admin, documents, suggestions=True, most_items=most_items, **fields)
    Author.objects.filter(kind="model").update(suggesting=True)
    Project.objects.update(blind_percent=0)
    return link


class Visitor(Client):
    """A browser. Its calls are those of the worker who last joined in it."""

    def arrive(self, link, given_id="p1"):
        self.link, self.landing = link, f"/w/{link.token}/?{link.id_parameter}={given_id}"
        return self.get(self.landing)

    def try_to_join(self, link, given_id="p1"):
        self.arrive(link, given_id)
        reply = self.post(f"/api/v1/w/{link.token}/", {"id": given_id}, "application/json")
        if reply.status_code == 200:
            self.handle = reply.json()["worker"]
            self.home = f"/w/{link.token}/{self.handle}/"
        return reply

    def join(self, link, given_id="p1"):
        reply = self.try_to_join(link, given_id)
        assert reply.status_code == 200, reply.content
        return self

    def call(self, path="", **fields):
        return self.post(f"/api/v1{self.home}{path}", fields, "application/json")

    def read(self, path=""):
        return self.get(f"/api/v1{self.home}{path}")

    def next(self):
        reply = self.call("next/")
        return None if reply.status_code == 204 else reply.json()

    def choose(self, item, label="good", key=None):
        edit = {"key": key or f"k{next(_numbers)}", "op": "label", "layer": "mood"}
        return self.call(f"items/{item['id']}/edits/", edits=[edit | {"labels": [label]}])

    def do(self, label="good"):
        """Answer the item in hand, and return it."""
        item = self.next()
        self._hand_in(item, label)
        return item

    def _hand_in(self, item, label):
        assert self.choose(item, label).status_code == 200
        reply = self.call(f"items/{item['id']}/finish/")
        assert reply.status_code == 200, reply.content
        return reply.json()["next"]

    def do_all(self, label="good"):
        item = self.next()
        while item:
            item = self._hand_in(item, label) or self.next()
        return self.read().json()

    def items(self):
        own = Item.objects.filter(worker__author__name=f"worker {self.handle}")
        return own.select_related("set").order_by("number")
