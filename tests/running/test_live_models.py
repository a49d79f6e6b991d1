"""With a real worker, and nothing set up."""

from tests.site import Site, wait_for


def test_a_project_begins_to_suggest_by_itself(tmp_path):
    with Site(tmp_path) as site:
        documents = [{"text": f"Ada left on day {n}."} for n in range(8)]
        project = site.project(documents, annotators=["ana"], presets=["entities"], live=True)
        admin, ana = site.api("admin"), site.api("ana")
        shown = []
        for n in range(8):
            if n == 3:
                wait_for(lambda: admin.get(f"projects/{project}/models/")["results"], "a model")
            document = ana.post(f"projects/{project}/next/")
            spans = [one["spans"].get("entity") for one in document["suggestions"]]
            shown.append(any(one and one[0]["label"] == "PER" for one in spans))
            edit = {
                "key": "k",
                "op": "add",
                "layer": "entity",
                "start": 0,
                "end": 3,
                "label": "PER",
            }
            ana.post(f"documents/{document['id']}/edits/", {"edits": [edit]})
            ana.post(f"documents/{document['id']}/finish/")
        assert shown[:3] == [False] * 3
        # One may be among the tenth that is blind.
        assert sum(shown) >= 4
