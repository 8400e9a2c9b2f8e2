from trodden.stages.bench import Result
from trodden.tasks.job import Job
from trodden.tasks.policy import stage


@stage
def transfer(job: Job) -> list[Result]:
    """Tests the drafts on changed tasks, and gives each its level."""
    return job.run()
