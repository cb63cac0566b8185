"""How a run stands, in the one word that its badge, its count and its filter share."""

from dataclasses import dataclass

from qagpt.store.records import Run, Status


@dataclass(frozen=True)
class Standing:
    # As the filter's query spells it: a verdict, or a status.
    code: str
    label: str
    tone: str

    @property
    def status(self) -> Status:
        return Status(self.code) if self.code in Status.__members__ else Status.COMPLETED

    @property
    def verdict(self) -> str:
        return "" if self.code in Status.__members__ else self.code


STANDINGS = {
    each.code: each
    for each in (
        Standing("pass", "Passed", "good"),
        Standing("healed", "Healed", "info"),
        Standing("incomplete", "Incomplete", "warn"),
        Standing("fail", "Tests failed", "bad"),
        Standing(Status.FAILED, "Pipeline broke", "broke"),
        Standing(Status.WAITING_APPROVAL, "Waiting", "warn"),
        Standing(Status.RUNNING, "Running", "info"),
        Standing(Status.EXPIRED, "Expired", "plain"),
        Standing(Status.CANCELLED, "Cancelled", "plain"),
        Standing(Status.COMPLETED, "Completed", "plain"),
    )
}


def standing_of(run: Run) -> Standing:
    return STANDINGS[run.verdict if run.status == Status.COMPLETED and run.verdict else run.status]
