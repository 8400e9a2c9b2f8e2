from trodden.stages.bench import Result
from trodden.tasks.job import Job
from trodden.tasks.policy import stage


@stage
def induce(job: Job) -> list[Result]:
    """Turns each app's sample of recordings into drafts of workflows."""
    return job.run()
