import pytest

from cutgraph.errors import InputError
from cutgraph.graph.runner import run
from cutgraph.interfaces.jobs import Jobs
from cutgraph.settings import Settings
from cutgraph.stop import pause


@pytest.fixture
def jobs():
    queue = Jobs(Settings(concurrency=1))
    yield queue
    queue.close()


def reaches(job, status):
    while job.status != status and not job.is_finished:
        job.wait(len(job.events), 0.05)
    return job.status == status


def test_jobs_take_turns_and_can_be_cancelled(jobs):
    first, second, third = (jobs.start(lambda *_: pause(600), label=label) for label in "abc")
    assert reaches(first, "running") and (second.status, third.status) == ("queued", "queued")
    assert reaches(jobs.start(lambda *_: {}, label="light", is_light=True), "done")
    second.cancel()
    assert reaches(second, "cancelled") and third.status == "queued"
    first.cancel()
    assert reaches(first, "cancelled") and reaches(third, "running")


def test_a_question_frees_the_machine_until_it_is_answered(jobs):
    def work(on_event, stop, ask_user):
        on_event({"type": "phase.start"})
        return {"answer": ask_user({"kind": "plan"})}

    asking = jobs.start(work, label="asking")
    assert reaches(asking, "waiting") and asking.question == {"kind": "plan"}
    assert reaches(jobs.start(lambda *_: {}, label="other"), "done")
    asking.answer("yes")
    assert (
        reaches(asking, "done") and asking.result == {"answer": "yes"} and asking.wait(0) == [{"type": "phase.start"}]
    )
    with pytest.raises(InputError, match="not waiting"):
        asking.answer("again")


def test_a_failure_is_kept_as_one_line(jobs):
    job = jobs.start(lambda *_: run({"videos": ["nowhere.mp4"]}), label="edit")
    assert reaches(job, "failed") and "nowhere.mp4: no such file" in job.error and jobs.get(job.id) is job
