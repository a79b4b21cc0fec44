import re
import runpy

from helpers import ROOT

from terrain_eye_tracker import Reason
from terrain_eye_tracker.cli.parameter_files import read_parameters
from terrain_eye_tracker.ros.launch.arguments import ARGUMENTS
from terrain_eye_tracker.ros.settings import NODE_SETTINGS

DOCS = ROOT / "docs"


def text(name):
    return (DOCS / name).read_text(encoding="utf-8")


def test_the_parameter_page_is_current():
    page = runpy.run_path(str(DOCS / "make_parameters.py"))["page"]()
    assert text("parameters.md") == page + "\n"


def test_every_reason_and_launch_argument_is_documented():
    assert all(f"`{reason.value}`" in text("troubleshooting.md") for reason in Reason)
    assert all(f"`{name}`" in text("launch.md") for each in ARGUMENTS.values() for name in each)


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *DOCS.glob("*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_the_shipped_parameter_files_are_valid():
    for path in {*(ROOT / "config").glob("*.yaml")} - {ROOT / "config" / "head_controllers.yaml"}:
        values, used = read_parameters(path), set()
        for kind in {kind for kinds in NODE_SETTINGS.values() for kind in kinds}:
            used |= kind().adopt(values).specs().keys()
        assert values.keys() <= used
