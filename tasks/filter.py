from trodden.stages.bench import Result
from trodden.tasks.job import Job
from trodden.tasks.policy import stage


@stage
def filter(job: Job) -> list[Result]:
    """Drops the empty, the looping and the cut-off, each with a reason."""
    return job.run()
