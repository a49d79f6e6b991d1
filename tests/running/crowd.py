"""A seeded crowd that works on a real server over HTTP. benchmarks/crowd.py runs it at full size.

The link has its default quality settings, and no qualification test, so that only checks stop
anyone. Nothing that a worker does depends on which items are checks.
"""

import json
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from http.client import HTTPConnection
from http.cookies import SimpleCookie
from itertools import cycle, islice
from math import ceil
from random import Random
from statistics import fmean

from tests.site import Site, wait_for

# Each label's share of the documents.
LABELS = {"news": 0.40, "sport": 0.25, "arts": 0.20, "science": 0.15}
OVERLAP = 3
CHECKS = 60
AT_ONCE = 12
# Of every twenty workers: 12 careful, 2 sloppy, 3 spammers, and 3 who abandon their work.
KINDS = (
    *("careful", "random", "abandons", "careful", "sloppy", "careful", "one answer", "careful"),
    *("returns", "careful", "turncoat", "careful", "careful", "careful", "sloppy", "careful"),
    *("abandons", "careful", "careful", "careful"),
)
SPAMMERS = ("random", "one answer", "turncoat")
# A turncoat is careful for so many items, which hold the early checks, and then guesses.
GOOD_START = 10
# A share of the workers, and at least so many, are recruited afterwards for the places that are
# left, in several waves.
LATER, FEWEST_LATER, WAVES = 0.15, 5, 6


class Worker:
    """One person, with their browser's cookies."""

    def __init__(self, name, kind, study):
        self.name, self.kind, self.study = name, kind, study
        dice = Random(f"{study.seed} {name}")
        self.accuracy = dice.uniform(0.55, 0.8) if kind == "sloppy" else dice.uniform(0.86, 0.98)
        self.habit = dice.choice(list(LABELS))
        self.leaves_at = dice.randint(1, 40) if kind in ("abandons", "returns") else None
        self.cookies = SimpleCookie()
        self.calls = f"/api/v1/w/{study.token}/"
        self.requests = 0
        self.left_open = None

    def answer(self, item):
        # By the text, so that an answer does not depend on when the document comes.
        dice = Random(f"{self.study.seed} {self.name} {item['text']}")
        truth = self.study.truth[item["text"]]
        if self.kind == "one answer":
            return max(LABELS, key=LABELS.get)
        if self.kind == "random" or (self.kind == "turncoat" and item["id"] > GOOD_START):
            return dice.choice(list(LABELS))
        if dice.random() < self.accuracy:
            return truth
        # Half of a sloppy worker's mistakes are their own habit.
        if self.kind == "sloppy" and self.habit != truth and dice.random() < 0.5:
            return self.habit
        return dice.choice([label for label in LABELS if label != truth])

    def arrive(self):
        self.send("GET", f"/w/{self.study.token}/?PROLIFIC_PID={self.name}")
        standing = self.send("POST", self.calls, {"id": self.name})
        self.calls += f"{standing['worker']}/"
        while standing["stage"] in ("consent", "instructions"):
            standing = self.send("POST", self.calls, {"stage": standing["stage"], "agree": True})
        self.work(self.send("POST", f"{self.calls}next/", {}))

    def come_back(self):
        """They hand in the item that they left, which others may have done since, and go on."""
        self.work(self.finish(self.left_open))

    def work(self, item):
        while item:
            edit = {"op": "label", "layer": "topic", "labels": [self.answer(item)]}
            edits = {"edits": [{"key": f"k{item['id']}", **edit}]}
            self.send("POST", f"{self.calls}items/{item['id']}/edits/", edits)
            if item["id"] == self.leaves_at:
                self.left_open = item
                return
            item = self.finish(item)
        ending = self.send("GET", self.calls)
        assert ending["outcome"], ending

    def finish(self, item):
        return self.send("POST", f"{self.calls}items/{item['id']}/finish/", {})["next"]

    def send(self, method, path, fields=None):
        cookies = {name: one.value for name, one in self.cookies.items()}
        headers = {
            "Content-Type": "application/json",
            "Cookie": "; ".join(f"{name}={value}" for name, value in cookies.items()),
            "X-CSRFToken": cookies.get("csrftoken", ""),
        }
        connection = HTTPConnection("127.0.0.1", self.study.site.port, timeout=120)
        try:
            connection.request(
                method, path, None if fields is None else json.dumps(fields), headers
            )
            response = connection.getresponse()
            content = response.read()
        finally:
            connection.close()
        self.requests += 1
        assert response.status < 300, (path, response.status, content[:1000])
        for header in response.headers.get_all("Set-Cookie", []):
            self.cookies.load(header)
        return json.loads(content) if content and path.startswith("/api/") else None


@dataclass
class Results:
    # For each kind of worker, how many had each outcome. It is "" for those who never came back.
    outcomes: dict[str, Counter]
    # How many documents have each number of finished answers from workers in good standing.
    coverage: Counter
    # The share of documents that each way of combining the answers gets right.
    aggregate: float
    majority_of_everyone: float
    majority_in_good_standing: float
    items_before_stopping: float
    requests: int
    seconds: float

    def stopped(self, *kinds):
        """How many were stopped, of how many found work."""
        outcomes = sum((self.outcomes[kind] for kind in kinds), Counter())
        return outcomes["stopped"], outcomes.total() - outcomes["no_work"]


class Study:
    """A project with `documents` to label, checks on top of them, and a link."""

    def __init__(self, site, workers, documents, seed, claim_seconds):
        self.site, self.admin, self.seed = site, site.api("admin"), seed
        labels = Random(seed).choices(list(LABELS), list(LABELS.values()), k=documents + CHECKS)
        self.truth = {f"Story {n}": label for n, label in enumerate(labels)}
        records = [{"name": text, "text": text} for text in self.truth]
        for record in records[:CHECKS]:
            gold = {"author": "gold", "labels": {"topic": [self.truth[record["text"]]]}}
            record["annotations"] = [gold]
        layer = {"name": "topic", "kind": "document", "labels": list(LABELS), "required": True}
        self.project = site.project(records, layers=[layer], overlap=OVERLAP)
        self.calls = f"projects/{self.project}/"
        self.admin.post(f"{self.calls}checks/", {"purpose": "check", "random": CHECKS})
        link = {"most_workers": workers, "claim_minutes": claim_seconds / 60}
        link |= {"consent": "Your labels are used in research.", "instructions": "Give the topic."}
        self.token = self.admin.post(f"{self.calls}links/", link)["token"]

    def workers(self):
        listed = self.admin.get(f"{self.calls}workers/?page_size=1000")["results"]
        return {one["given_id"]: one for one in listed}

    def wait_for_expiry(self, crowd):
        """Until the items that these workers left open have gone back to the pool."""
        listed = self.workers()
        for worker in crowd:
            path = f"{self.calls}workers/{listed[worker.name]['id']}/items/"

            def has_expired(path=path):
                last = self.admin.get(path)["results"][-1]
                return last["state"] != "open" or last["purpose"] == "check"

            if worker.left_open:
                wait_for(has_expired, "a claim to expire")


def simulate(folder, *, workers, documents, seed, claim_seconds):
    # The site's key decides where each worker's checks fall.
    env = {"SPANWISE_SECRET_KEY": Random(seed).randbytes(32).hex()}
    with Site(folder, env=env) as site, ThreadPoolExecutor(AT_ONCE) as pool:
        study = Study(site, workers, documents, seed, claim_seconds)
        kinds = enumerate(islice(cycle(KINDS), workers))
        crowd = [Worker(f"w{n}", kind, study) for n, kind in kinds]
        first, *later = waves(crowd, seed)
        began = time.monotonic()
        list(pool.map(Worker.arrive, first))
        study.wait_for_expiry(first)
        late = [one for one in first if one.kind == "returns" and one.left_open]
        list(pool.map(Worker.come_back, late))
        for wave in later:
            list(pool.map(Worker.arrive, wave))
            study.wait_for_expiry(wave)
        return results(study, crowd, time.monotonic() - began)


def waves(crowd, seed):
    """Spammers all come in the first, as does anyone who returns, so that each finds work."""
    order = Random(seed).sample(crowd, len(crowd))
    may_wait = [one for one in order if one.kind not in (*SPAMMERS, "returns")]
    later = may_wait[: max(round(LATER * len(crowd)), FEWEST_LATER)]
    size = ceil(len(later) / WAVES)
    first = [one for one in order if one not in later]
    return [first, *(later[n : n + size] for n in range(0, len(later), size))]


def results(study, crowd, seconds):
    """From the list of workers and an export, with no use of the product's own sums."""
    admin, listed = study.admin, study.workers()
    admin.wait(admin.post(f"{study.calls}aggregation/", {"confidence": 0}))
    good = {one["author"] for one in listed.values() if not one["excluded"]}
    coverage, aggregate, everyone, standing = Counter(), [], [], []
    for record in admin.export(study.project)[CHECKS:]:
        truth = study.truth[record["text"]]
        sets = [one for one in record.get("annotations", []) if one.get("finished", True)]
        votes = {one["author"]: one["labels"]["topic"][0] for one in sets}
        aggregate.append(votes.pop("gold", None) == truth)
        counted = [label for author, label in votes.items() if author in good]
        coverage[len(counted)] += 1
        everyone.append(majority_is_right(votes.values(), truth))
        standing.append(majority_is_right(counted, truth))
    outcomes = {kind: Counter() for kind in KINDS}
    for worker in crowd:
        outcomes[worker.kind][listed[worker.name]["outcome"]] += 1
    spam = [listed[one.name] for one in crowd if one.kind in SPAMMERS]
    return Results(
        outcomes,
        coverage,
        *map(fmean, (aggregate, everyone, standing)),
        items_before_stopping=fmean(one["items"] for one in spam),
        requests=sum(one.requests for one in crowd),
        seconds=seconds,
    )


def majority_is_right(votes, truth):
    """A tie counts for the chance that a draw among the tied labels is right."""
    counts = Counter(votes)
    most = [label for label in counts if counts[label] == max(counts.values())]
    return (truth in most) / max(len(most), 1)
