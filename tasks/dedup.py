from trodden.stages.bench import Result
from trodden.tasks.job import Job
from trodden.tasks.policy import stage


@stage
def dedup(job: Job) -> list[Result]:
    """Merges the drafts that behave alike."""
    return job.run()
