from trodden.stages.bench import Result
from trodden.tasks.job import Job
from trodden.tasks.policy import stage


@stage
def verify(job: Job) -> list[Result]:
    """Stores each evaluator's verdicts, and each day's ledger of what counts as a success."""
    return job.run()
