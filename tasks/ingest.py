from trodden.stages.bench import Result
from trodden.tasks.job import Job
from trodden.tasks.policy import stage


@stage
def ingest(job: Job) -> list[Result]:
    """Reads new files, whatever their format, and stores their recordings with the secrets masked."""
    return job.run()
