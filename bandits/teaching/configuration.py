"""nbgrader's configuration and gradebook for a course directory."""

import os
import sysconfig
from pathlib import Path

from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory
from sqlalchemy import make_url
from traitlets.config.loader import Config, PyFileConfigLoader

from bandits.files import write

CONFIG_FILENAME = "nbgrader_config.py"
BASE_CONFIG = """\
# Written by `bandits assign`, so that Formgrader and `nbgrader` read this directory as it does.
c = get_config()  # noqa: F821
c.CourseDirectory.course_id = "bandits"
c.ClearMarkScheme.enforce_metadata = False
"""
# Each section is appended to a configuration that lacks its key.
REQUIRED_SECTIONS = {
    "c.Autograde.exporter_class": """
# nbgrader's own autograder has no sandbox, and its feedback shows the hidden tests.
c.Autograde.exporter_class = "bandits.teaching.formgrader.RefusingExporter"
c.GenerateFeedback.exporter_class = "bandits.teaching.formgrader.RefusingExporter"
""",
    "c.GenerateAssignment.exporter_class": """
# nbgrader's own release keeps the seed and the solutions' attachments.
c.GenerateAssignment.exporter_class = "bandits.teaching.formgrader.RefusingReleaseExporter"
""",
    'c.CourseDirectory.setdefault("db_url"': """
# nbgrader's default URL does not escape the ? and % of a path. With the timeout, in seconds,
# Formgrader waits while `bandits grade` commits.
from pathlib import Path
from sqlalchemy import URL
gradebook_path = Path(__file__).with_name("gradebook.db")
gradebook_url = URL.create("sqlite", database=str(gradebook_path), query={"timeout": "120"})
c.CourseDirectory.setdefault("db_url", gradebook_url.render_as_string())
""",
}


def load_layout(root: Path) -> CourseDirectory:
    config = Config()
    if (root / CONFIG_FILENAME).exists():
        config = PyFileConfigLoader(str(root / CONFIG_FILENAME)).load_config()
    config.CourseDirectory.root = str(root)
    config.CourseDirectory.setdefault("course_id", "bandits")
    return CourseDirectory(config=config)


def open_gradebook(root: Path) -> Gradebook:
    """Open the gradebook. Create it, and complete the configuration, if necessary."""
    _update_config(root / CONFIG_FILENAME)
    _migrate_unescaped_gradebook(root / "gradebook.db")
    layout = load_layout(root)
    # nbgrader runs `alembic` to create a gradebook, and the environment may not be activated.
    search_path = os.environ.get("PATH", os.defpath)
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), search_path])
    try:
        return Gradebook(layout.db_url, layout.course_id)
    finally:
        os.environ["PATH"] = search_path


def _update_config(path: Path) -> None:
    content = path.read_bytes() if path.exists() else BASE_CONFIG.encode()
    missing = [text for key, text in REQUIRED_SECTIONS.items() if key.encode() not in content]
    if missing:
        write(path, content + "".join(missing).encode())


def _migrate_unescaped_gradebook(path: Path) -> None:
    """Copy in the gradebook that release 0.2.0 or earlier opened through an unescaped URL."""
    unescaped_path = Path(str(make_url(f"sqlite:///{path}").database))
    is_assigned = any(path.parent.glob("source/*/*.ipynb"))
    if is_assigned and not path.exists() and unescaped_path.is_file():
        write(path, unescaped_path.read_bytes())
