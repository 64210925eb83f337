import threading

import pytest
from playwright.sync_api import expect

from isalab.diagnostics import InputError
from isalab.ui.work import Work


def test_a_new_job_stops_the_running_one_and_replaces_those_waiting():
    work, ran, started, release = Work(), [], threading.Event(), threading.Event()

    def first(job):
        started.set()
        release.wait()
        ran.append(("first", job.stop.is_set(), job.is_replaced))

    work.start("first", first)
    started.wait()
    work.start("second", lambda job: ran.append("second"))
    work.start("third", lambda job: ran.append(("third", job.stop.is_set(), job.is_replaced)))
    release.set()
    work.wait()
    assert ran == [("first", True, True), ("third", False, False)]
    assert not work.status


@pytest.mark.parametrize(
    "error, has_traceback", [(InputError("no <b>"), False), (KeyError("no <b>"), True)]
)
def test_an_exception_is_shown_as_text_until_the_next_job(error, has_traceback):
    def fail(job):
        raise error

    work = Work()
    work.start("failing", fail)
    with pytest.raises(type(error)):
        work.wait()
    shown = work.status["failure"]
    assert "no &lt;b&gt;" in shown
    assert ("Traceback" in shown) == has_traceback
    work.start("passing", lambda job: None)
    work.wait()
    assert not work.status


def test_long_work_shows_progress_and_hears_stop(lab):
    lab.run(
        "from isalab.ui.theme import Panel\n"
        "from isalab.ui.work import Work\n"
        "work = Work()\n"
        "work.start('Starting', lambda job: (job.report('Half way', 0.5), job.stop.wait()))\n"
        "Panel([work])"
    )
    progress = lab.page.locator(".isalab-work")
    expect(progress).to_contain_text("Half way")
    progress.get_by_role("button", name="Stop").click()
    expect(progress).to_be_empty()
