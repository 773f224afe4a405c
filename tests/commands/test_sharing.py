"""Other processes help with a large build, and change nothing but the time that it takes."""

import subprocess

import pytest

from rulewright.output import jobs, sharing
from rulewright.site import volumes
from tests.commands.test_remembering import built, built_afresh, cache, calls, differences, edit  # noqa: F401


@pytest.fixture
def workers(project, cache, monkeypatch):  # noqa: F811
    """Those that have been started, on a machine of two cores where any book is large."""
    started, start = [], subprocess.Popen
    monkeypatch.setattr(sharing, "cores", lambda: 2)
    monkeypatch.setattr(sharing, "WORTH_A_WORKER", 0)
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(start(*a, **k)) or started[-1])
    return started


def leave_all_to_the_worker(monkeypatch):
    monkeypatch.setattr(sharing, "take_jobs", lambda *arguments, **named: None)


def test_a_worker_s_results_are_used_and_are_the_same(workers, monkeypatch):
    expected = built_afresh()
    leave_all_to_the_worker(monkeypatch)
    entries = calls(monkeypatch, volumes, "entry_of")
    assert differences(built(), expected) == []
    assert ([worker.returncode for worker in workers], entries) == ([0], [])
    built()
    assert len(workers) == 1  # nothing is left to share


def test_errors_come_in_their_usual_order(project, workers, monkeypatch):
    edit(project / "rules/base/base.rule", "is 12", "is 13")
    edit(project / "rules/house/house.rule", "is 5.5", "is 6")
    expected = built_afresh()
    assert expected[""].err.count("This example comes out as") == 2
    assert built() == expected
    assert len(workers) == 1


def test_small_books_start_no_process(workers, monkeypatch):
    monkeypatch.setattr(sharing, "WORTH_A_WORKER", 100_000)
    assert (built()[""].status, workers) == (0, [])


def test_a_worker_that_dies_with_a_job_in_hand_loses_nothing(workers, monkeypatch):
    def kill(compiler, left, claims, progress, is_enough=None):
        jobs._claim(claims, 0)
        workers[0].kill()

    monkeypatch.setattr(sharing, "take_jobs", kill)
    assert differences(built(), built_afresh()) == []


def test_ctrl_c_ends_the_workers_and_writes_nothing(workers, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(jobs, "_do", interrupt)
    stopped = built()
    assert (list(stopped), stopped[""].status) == ([""], 130)
    assert workers[0].returncode not in (None, 0)


def test_a_worker_ends_when_the_command_is_gone(workers, monkeypatch):
    monkeypatch.setattr(sharing, "take_jobs", lambda *arguments, **named: workers[0].stdin.close())
    built("--no-site")
    assert workers[0].returncode == 1
