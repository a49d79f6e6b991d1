"""A project moves between two real servers."""

from tests.archiving import EVERYONE, lived_in_project, make_archive, observed, send_archive
from tests.site import Site, wait_for


def test_exports_history_and_agreement_are_the_same_on_another_server(tmp_path):
    with Site(tmp_path / "old") as old:
        project = lived_in_project(old.api)
        archive = make_archive(old.api("admin"), project)
        before = observed(old.api("admin"), project)

    with Site(tmp_path / "new") as new:
        admin, ana = new.api("admin"), new.api("ana")
        # So that no id is the same by chance.
        new.project([{"text": "Another project."}], annotators=["ana"])
        job = send_archive(admin, archive, *(("people", name) for name in EVERYONE[:2]))

        def ended():
            latest = admin.get(f"archives/{job['id']}/")
            assert latest["error"] is None
            return latest["project"]

        moved = wait_for(ended, "the import")
        assert observed(admin, moved) == before
        sent_back = ana.post(f"projects/{moved}/next/")
        assert sent_back["sent_back"]["comment"] == "Look again."
        ana.post(f"documents/{sent_back['id']}/finish/")
        [work] = ana.post(f"projects/{moved}/next/")["annotations"]
        assert (work["finished"], work["spans"]["entity"][0]["label"]) == (False, "PERSON")
