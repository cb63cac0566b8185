"""How a supervised command ended."""

from dataclasses import dataclass

JOB_LIMIT = "the job's time limit"


@dataclass(frozen=True)
class Ending:
    code: int
    # The limit that the command passed, if it had to be stopped.
    limit: str
    output: str

    @property
    def last_line(self) -> str:
        """Where a program that ends by itself says why."""
        lines = [line for line in self.output.splitlines() if line.strip() and not line.startswith("=")]
        # After a usage error, pytest goes on to name its configuration and its root.
        reasons = [line for line in lines if not line.startswith(("  inifile: ", "  rootdir: "))]
        return "" if self.limit else " ".join(reasons[-1:])
