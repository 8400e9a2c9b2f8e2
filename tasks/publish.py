from trodden.stages.bench import Result
from trodden.tasks.job import Job
from trodden.tasks.policy import stage


@stage
def publish(job: Job) -> list[Result]:
    """Counts support, and writes the next memory under lasting names."""
    return job.run()
