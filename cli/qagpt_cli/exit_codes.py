from enum import IntEnum


class ExitCode(IntEnum):
    PASSED = 0
    NOT_PASSED = 1
    BAD_INPUT = 2
    WAITING = 3
    PIPELINE_FAILED = 4

    @classmethod
    def of_run(cls, status: str, verdict: str | None) -> "ExitCode":
        if status == "COMPLETED":
            return cls.PASSED if verdict in ("pass", "healed") else cls.NOT_PASSED
        return {"WAITING_APPROVAL": cls.WAITING, "FAILED": cls.PIPELINE_FAILED}.get(status, cls.NOT_PASSED)
