"""The fields in which tools commonly say how a call went, spelled as `field_name` gives them."""

from typing import Any

STATUSES = ("status", "state", "result", "outcome")
HTTP_CODES = ("status", "statuscode", "httpstatus", "code")
EXIT_CODES = ("exitcode", "returncode", "exitstatus")
CHANGED_ROWS = frozenset(
    "rowsaffected affectedrows affected rowcount changes rowschanged rowsupdated rowsdeleted updated deleted "
    "inserted modified modifiedcount deletedcount updatedcount insertedcount upsertedcount".split()
)


def field_name(key: Any) -> str:
    """One spelling for `rows_affected`, `rowsAffected` and "Rows affected"."""
    return "".join(filter(str.isalnum, str(key).lower()))
