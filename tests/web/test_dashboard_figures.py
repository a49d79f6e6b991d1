"""What a layer's page says, against references that share no code with it."""

import re
from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import combinations

import krippendorff
import numpy as np
import pytest
from django.utils.html import strip_tags
from sklearn.metrics import cohen_kappa_score, confusion_matrix
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from analysis.measures import REASONS, Study
from annotator.models import Author, StoredSet
from tests.web.conftest import TEXTS, marked, span
from tests.web.dashboards import (
    IDS,
    PEOPLE,
    TAGS,
    WORDS,
    filled,
    headline,
    page,
    part,
    records,
    row_names,
    tags_of,
    words,
)

HTMX = {"HX-Request": "true"}


def fleiss(documents, people=PEOPLE):
    columns = np.array([tags_of(documents, one) for one in people]).T
    return fleiss_kappa(aggregate_raters(columns)[0])


def labelled(answers):
    """Documents from each one's labels by person."""
    return [
        {
            "name": f"d{number}",
            "text": WORDS,
            "annotations": [{"author": by, "labels": {"label": [one[by]]}} for by in one],
        }
        for number, one in enumerate(answers)
    ]


def test_tags_are_measured_as_the_libraries_measure_them(admin):
    documents = records()
    project = filled(admin, documents)
    tags = {one: tags_of(documents, one) for one in PEOPLE}
    codes = [[TAGS.index(tag) for tag in own] for own in tags.values()]
    alpha = krippendorff.alpha(codes, level_of_measurement="nominal")
    html = page(admin, project, "pos")
    for shown in (html, page(admin, project, "pos", "summary/")):
        assert headline(shown) == f"{fleiss(documents):.3f}"
        assert f"Krippendorff's alpha {alpha:.3f}" in words(shown)
        assert "From 144 tokens in 24 documents and 3 people. Rough under 50" in words(shown)
    for a, b in combinations(PEOPLE, 2):
        kappa = cohen_kappa_score(tags[a], tags[b])
        assert f'title="{a} and {b}, on 24 documents"><b>{kappa:.2f}</b>' in html
        assert f'href="?person={a}&amp;person={b}"' in html
    assert "cy agrees least with the rest" in words(html)
    given = Counter(tag for own in tags.values() for tag in own)
    for tag, count in given.items():
        alone = [[one == tag for one in own] for own in tags.values()]
        own = krippendorff.alpha(np.array(alone, int), level_of_measurement="nominal")
        assert f"{tag} {count} {count / given.total():.0%} {own:.3f}" in words(part(html, "labels"))


def test_a_pair_has_intervals_and_a_matrix_with_a_direction(admin):
    documents = records()
    html = page(admin, filled(admin, documents), "pos", "?person=cy&person=ann")
    first, second = tags_of(documents, "ann"), tags_of(documents, "cy")
    assert headline(html) == f"{cohen_kappa_score(first, second):.3f}"
    assert "(the 95% interval)" in html
    assert "Rows are ann's labels, and columns cy's" in strip_tags(html)
    cells = re.findall(r'first=(\w)&amp;second=(\w)" title="[^"]*">(\d+)<', html)
    counts = confusion_matrix(first, second, labels=TAGS)
    assert {(a, b): int(count) for a, b, count in cells} == {
        (TAGS[a], TAGS[b]): count for (a, b), count in np.ndenumerate(counts) if count
    }


def test_rounds_batches_and_suggestions_are_each_measured_alone(admin):
    documents = records()
    suggested = {"author": "model:m", "tags": {"pos": ["N"] * 6}}
    documents[0]["annotations"] += [suggested, marked("model:spans")]
    project = filled(admin, documents)
    tagger, other = (Author.objects.get(name=name).pk for name in ("m", "spans"))
    sets = StoredSet.objects.filter(author__kind="person")
    began = datetime(2026, 3, 1, tzinfo=UTC)
    # Backwards in time, and with no time for the last two.
    for number in range(22):
        on_it = sets.filter(document__name=f"d{number}")
        on_it.filter(author__name="bob").update(finished_at=began - timedelta(days=number))
        on_it.filter(author__name="ann").update(finished_at=began - timedelta(days=99))
        on_it.update(shown=[tagger, other] if number % 2 else [other])
    # An assisted answer among blind ones counts in neither figure.
    sets.filter(author__name="cy", shown=[other]).update(shown=[tagger])

    trends = admin.read(f"projects/{project}/agreement/trends/?layer=pos")
    found = {
        name: [(one["documents"], one["figure"]["value"]) for one in trends[name]]
        for name in ("rounds", "batches", "suggestions")
    }
    expected = {
        "rounds": [(12, fleiss(documents[:12])), (12, fleiss(documents[12:]))],
        "batches": [(11, fleiss(documents[11:22])), (11, fleiss(documents[:11]))],
        "suggestions": [
            (11, fleiss(documents[:22:2], PEOPLE[:2])),
            (11, fleiss(documents[1:22:2])),
        ],
    }
    shown = words(part(page(admin, project, "pos"), "improving"))
    for name, readings in expected.items():
        assert found[name] == [pytest.approx(one) for one in readings]
        assert all(f"{count} {value:.3f}" in shown for count, value in readings)
    assert [one["name"] for one in trends["rounds"]] == ["pilot", "main"]
    assert trends["batches"][1]["last"] == "2026-03-01T00:00:00Z"
    assert (trends["without_time"], trends["unknown"], trends["without_round"]) == (2, 6, 0)
    assert "Yes. It rose from" in shown
    assert "2 with only imported work have no time" in shown


def test_of_many_rounds_the_page_draws_the_last(admin):
    documents = [one | {"meta": {"round": n}} for n, one in enumerate(records(14))]
    html = part(page(admin, filled(admin, documents), "pos"), "by-round")
    assert row_names(html) == [str(n) for n in range(2, 14)]
    assert "the 2 before these" in html
    assert "in no round" not in html


def test_work_done_here_has_a_time_and_is_blind(project, admin, ana, ben):
    ana.label(project, span(0, 3, "PER")), ben.label(project, span(0, 3, "PER"))
    trends = admin.read(f"projects/{project}/agreement/trends/?layer=entity")
    assert [one["documents"] for one in trends["batches"]] == [1]
    assert [one["answers"] for one in trends["suggestions"]] == [2, 0]


def test_nothing_is_stale_after_a_finish(project, admin, ana, ben):
    def figures():
        return {headline(page(admin, project, "entity", rest)) for rest in ("", "summary/")}

    ana.label(project, span(0, 3, "PER")), ben.label(project, span(0, 3, "PER"))
    ana.label(project, span(0, 2, "PER"))
    assert figures() == {"1.000"}
    ben.label(project)
    assert figures() == {"0.667"}


def test_people_who_share_no_document_get_no_number(admin):
    project = filled(admin, labelled([{"a": "POS"}, {"b": "POS"}]), [])
    html = page(admin, project, "pos")
    assert "2 people have finished this layer, but no two on the same document" in words(html)
    assert 'class="headline"' not in html


def test_kappa_without_variation_is_undefined_and_says_why(admin):
    project = filled(admin, labelled([{"a": "POS", "b": "POS"}] * 3), [])
    html = page(admin, project, "pos")
    assert headline(html) == "–"
    assert REASONS["no_variation"] in words(part(html, "enough"))
    assert "for chance. 3 documents 1.000" in words(part(html, "measures"))


def test_a_document_finished_with_no_spans_is_counted(project, admin, ana, ben):
    for person in (ana, ben):
        person.label(project, span(0, 3, "PER")), person.label(project)
    assert "From 1 span in 2 documents" in words(page(admin, project, "entity"))


def test_what_is_left_out_is_counted_by_its_cause(project, admin, ana, ben, cleo):
    document = ana.label(project)
    cleo.get(f"/documents/{document}/?as=ana")
    cleo.label(project)
    ana.next(project)
    skipped = ben.next(project)["id"]
    assert ben.call(f"documents/{skipped}/skip/", {"reason": "Unclear"}).status_code == 200
    drafts = [marked(name, finished=False) for name in ("x", "gold")]
    admin.imports(project, [{"name": "d3", "text": TEXTS["d3"], "annotations": drafts}])
    left_out = admin.read(f"projects/{project}/agreement/?layer=entity")["left_out"]
    counts = {cause: count for cause, count in left_out.items() if count}
    assert counts == {"unfinished": 2, "skipped": 1, "single_finisher": 1, "not_independent": 1}
    assert "Not finished 2 Skipped 1" in words(page(admin, project, "entity"))


def test_attributes_are_measured(admin):
    given = {"ann": "aabbab", "bob": "aabbbb"}
    attribute = {"name": "sort", "kind": "choice", "choices": ["a", "b"]}
    works = [marked(name, *((3 * n, 3 * n + 2, "X") for n in range(6))) for name in given]
    for work in works:
        for one, value in zip(work["spans"]["entity"], given[work["author"]], strict=True):
            one["attributes"] = {"sort": value}
    layer = {"name": "entity", "kind": "span", "labels": ["X"], "attributes": [attribute]}
    project = filled(admin, [{"text": WORDS, "annotations": works}], [layer])
    shown = words(page(admin, project, "pos").partition('data-attribute="sort"')[2])
    assert f"Cohen's kappa 6 spans {cohen_kappa_score(*map(list, given.values())):.3f}" in shown


@pytest.fixture
def crowd(admin):
    """Two teams of 12 that share no document, and someone who got both of theirs wrong."""
    answers = [
        {f"{team}{n:02}": "xy"[(number + (number < n // 2)) % 2] for n in range(12)}
        for team, documents in (("a", 14), ("b", 12))
        for number in range(documents)
    ]
    answers[14]["visitor"], answers[15]["visitor"] = "z", "z"
    return filled(admin, labelled(answers), [])


def test_someone_with_two_documents_ranks_last_and_the_page_says_why(admin, crowd):
    def people(query):
        return part(page(admin, crowd, "pos", f"?part=people&{query}"), "people")

    assert "visitor" not in people("")
    assert row_names(people("page=3")) == ["visitor"]
    assert "too few to rank" in people("page=3")
    assert row_names(people("sort=size"))[0] == "visitor"
    assert row_names(people("q=B1&sort=-name")) == ["b11", "b10"]
    values = [float(one) for one in re.findall(r'"figure"><b>([\d.]+)', people("sort=-value"))]
    assert values == sorted(values, reverse=True) != sorted(values)


def test_a_crowd_is_shown_in_groups_that_have_documents_in_common(admin, crowd):
    def group(query):
        url = f"/projects/{crowd}/dashboard/layers/1/?part=pairs&{query}"
        return row_names(admin.get(url, headers=HTMX).text)

    assert sorted(group("")) == [f"a{n:02}" for n in range(12)]
    assert sorted(group("page=2")) == [f"b{n:02}" for n in range(12)]
    assert (len(last := group("page=3")), last[-1]) == (12, "visitor")
    assert [name[0] for name in group("q=visit")] == ["v", *"b" * 11]
    assert "12 of the 25 people" in words(page(admin, crowd, "pos"))


def test_sorting_one_part_works_out_no_other(admin, monkeypatch):
    project = filled(admin, records(4))
    for name in ("figure", "pairs", "labels", "confusions", "comparisons"):
        monkeypatch.delattr(Study, name)
    url = f"/projects/{project}/dashboard/layers/{IDS['entity']}/?part=people&sort=name"
    assert row_names(admin.get(url, headers=HTMX).text) == list(PEOPLE)


def test_of_very_many_labels_the_most_confused_are_drawn(admin):
    answers = [{"a": f"L{n}", "b": f"L{n + 1}"} for n in range(200)]
    project = filled(admin, labelled([*answers, *[{"a": "L150", "b": "L199"}] * 3]), [])
    html = page(admin, project, "pos")
    assert "Of 201 labels, the 24 most confused are drawn" in html
    assert 'title="L150 and L199: 3"' in html
    assert "1 to 10 of 201" in part(html, "confusions")


def test_tags_are_told_apart_past_the_255_that_a_byte_holds(admin):
    labels = [f"t{n}" for n in range(300)]
    works = [{"author": name, "tags": {"pos": labels}} for name in ("ann", "bob")]
    layers = [{"name": "pos", "kind": "token", "labels": labels}]
    project = filled(admin, [{"text": "w " * 300, "annotations": works}], layers)
    report = admin.read(f"projects/{project}/agreement/")
    assert {one["label"]: one["annotations"] for one in report["labels"]} == dict.fromkeys(
        labels, 2
    )
