"""The exporters that a course's configuration installs to disable three Formgrader buttons."""

from nbconvert.exporters.exporter import Exporter
from nbgrader.converters import NbGraderException


class RefusingExporter(Exporter):
    """nbgrader creates its exporter before it runs or deletes anything, so it stops here."""

    message = (
        "This course directory does not use nbgrader's autograder or feedback, which would run "
        "students' code outside the sandbox and show them the hidden tests. Nothing has "
        "changed. Run `bandits grade NAME --course .` in this directory, which does both safely."
    )

    def __init__(self, **options: object) -> None:
        raise NbGraderException(self.message)


class RefusingReleaseExporter(RefusingExporter):
    message = (
        "This course directory does not use nbgrader's release, which would show students the "
        "seed and the solutions' attachments. Nothing has changed. Run "
        "`bandits assign source/NAME/NAME.ipynb --course .` in this directory."
    )
