"""The server is killed, stopped, or cannot start."""

import os
import re
import signal
import subprocess

import pytest

from tests.faults.scenes import (
    POS,
    assert_imported_once,
    beside_it,
    has_ended,
    processes,
    staged,
    start_import,
    web_processes,
)
from tests.faults.writing import Writers
from tests.site import SPANWISE, wait_for


@pytest.fixture(scope="module")
def writers(site):
    with site.worker():
        return Writers(site)


@pytest.mark.parametrize("only_the_parent", [False, True])
def test_a_killed_server_loses_nothing_and_leaves_the_port_free(site, writers, only_the_parent):
    with writers.saving():
        everyone = processes(site)
        (os.kill if only_the_parent else os.killpg)(site.process.pid, signal.SIGKILL)
        wait_for(lambda: all(map(has_ended, everyone)), "every process to end")
        site.process.wait()
        site.start()
    assert writers.failures == {None}


def test_a_killed_web_process_is_replaced(site, writers):
    with writers.saving():
        killed, *others = web_processes(site)
        killed.kill()
        wait_for(lambda: has_ended(killed), "the process to end")
    wait_for(lambda: len(web_processes(site)) > len(others), "another in its place")
    assert writers.failures <= {None}


@pytest.mark.parametrize("command", ["serve", "worker"])
def test_ctrl_c_in_the_middle_of_a_job_is_quiet_and_the_job_runs_again(site, command):
    project = site.project(layers=[POS])
    job = start_import(site, project)
    beside = beside_it(site, command)
    with beside.worker() if command == "worker" else beside as started:
        process = started if command == "worker" else beside.process
        wait_for(lambda: staged(site, job), "the first documents")
        said = beside.log.read_text()
        # A terminal signals every process of the command.
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(30) == 0
    assert beside.log.read_text() == said
    with site.worker():
        assert_imported_once(site, project, job)


@pytest.mark.parametrize("is_new", [True, False])
def test_an_unwritable_data_folder_gets_one_line(tmp_path, is_new):
    folder = tmp_path / "data"
    folder.mkdir()
    if not is_new:
        (folder / "secret-key").write_text("k" * 50)
    folder.chmod(0o500)
    # Root could write there all the same.
    as_anyone = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
    env = os.environ | {"SPANWISE_DATA": str(folder)}
    done = subprocess.run(
        [*as_anyone, *SPANWISE, "worker"], env=env, capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 1
    assert re.fullmatch(f"Error: {folder}: .*cannot be written: Permission denied.*\n", done.stderr)
