"""One student's hand-in, after intake and before grading."""

from dataclasses import dataclass, field
from datetime import datetime

from seqcheck.source.program import Source


@dataclass
class Submission:
    student: str  # Unique in the class, and safe as the name of a folder.
    modules: dict[str, Source] = field(default_factory=dict)  # A notebook stands under each module's name.
    answers: dict[str, str] = field(default_factory=dict)  # To the written questions, by name.
    name: str | None = None
    ids: dict[str, str] = field(default_factory=dict)  # What an LMS calls this student, such as {"canvas": "4821"}.
    submitted_at: datetime | None = None
    notices: list[str] = field(default_factory=list)  # For the student: what intake did.
    flags: list[str] = field(default_factory=list)  # For staff: why a person should look.
    problem: str | None = None  # Why nothing could be read.
    # These two have no part in the score, so they stay out of the repr, from which a result's key is made.
    group: str | None = field(default=None, repr=False)  # The same for partners who each have a copy of one hand-in.
    due: datetime | None = field(default=None, repr=False)  # This student's own due date in the LMS.
    uploads: list[str] = field(default_factory=list)  # The entries of an LMS's download, the newest first.
    papers: dict[str, bytes] = field(default_factory=dict, repr=False)  # Documents and pictures, by unsafe paths.
    papers_digest: str = ""  # It stands for `papers` in the repr, from which a result's key is made.

    def tell_and_flag(self, message: str) -> None:
        """For what both the student and staff should know."""
        self.notices.append(message)
        self.flags.append(message)

    @staticmethod
    def of_texts(student: str, texts: dict[str, str]) -> "Submission":
        return Submission(student, {module: Source(f"{module}.py", text) for module, text in texts.items()})
