# The config, the site and the plan. The run makes them once, and its jobs load them.

import atexit
import json
import os
import sys
import time
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from snakemake_interface_executor_plugins.settings import DeploymentMethod

from topoplate.environments import describe_missing_software, explain_missing_package
from topoplate.errors import UserError, exit_on_user_error


@contextmanager
def plain_errors():
    """End with the message alone, where Snakemake would add a traceback."""
    with exit_on_user_error(), explain_missing_package():
        yield


with plain_errors():
    from topoplate.config import load_config
    from topoplate.jobs import problems_since
    from topoplate.locations import DEMO_CONFIG
    from topoplate.ownership.dag import ResultsGuard
    from topoplate.planning.run import Run
    from topoplate.planning.site import slurm_site, this_machine

STARTED = time.time()
SITE_NAMES = "TOPOPLATE_SITE"  # the variable that the cluster profile sets
SAVED_PLAN, RUN = "TOPOPLATE_PLAN", "TOPOPLATE_RUN_DIGEST"  # the variables by which jobs find it and know it
USES_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
UNDECLARED_OUTPUTS = {}  # filled by the files included later: see ownership/dag.py


def check_software(rule_names=()):
    if problem := describe_missing_software(USES_CONDA):
        raise UserError(problem)
    if "vectorise_giotto" in rule_names and not USES_CONDA and not find_spec("gtda"):
        raise UserError(
            'config: classify.features asks for "giotto", but giotto-tda is left out of this install: it needs an '
            "older scikit-learn than the rest. Remove it from the list, or use ./run, which gives it an environment."
        )


def make_run():
    # Only one file is read, so that the demo's settings never leak into a user's run.
    own_config = Path("config/config.yaml")
    files = workflow.overwrite_configfiles or [own_config if own_config.exists() else DEMO_CONFIG]
    checked = load_config(files, workflow.config_settings.config)
    if ON_SLURM:
        site = slurm_site(checked["gpus"], *json.loads(os.environ[SITE_NAMES]))
        print(*site.notes, file=sys.stderr)
    else:
        site = this_machine(checked["gpus"])
    made = Run.of(checked, site)
    if files == [DEMO_CONFIG] and made.simulated:
        made.notes.append("This is the simulated demo, since the working directory has no config/config.yaml.")
    return made


def saved_run():
    saved = Run.load(os.environ[SAVED_PLAN])
    if saved.digest != os.environ[RUN]:
        raise UserError("Since this run began, the code has changed or a different run has started in its folder.")
    return saved


# Snakemake chooses its executor only after it has read the workflow.
ON_SLURM = SITE_NAMES in os.environ
with plain_errors():
    if workflow.is_main_process:
        if USES_CONDA:
            check_software()  # Snakemake calls conda even for a dry run
        elif workflow.output_settings.dryrun and (missing_software := describe_missing_software(USES_CONDA)):
            atexit.register(print, f"\nBefore a real run: {missing_software}", file=sys.stderr)
        THIS_RUN = make_run()
        ResultsGuard(workflow, THIS_RUN, UNDECLARED_OUTPUTS, check_software).install()
        os.environ.update({SAVED_PLAN: str(THIS_RUN.saved_path.absolute()), RUN: THIS_RUN.digest})
    else:
        THIS_RUN = saved_run()
plan, STUDIES = THIS_RUN.plan, THIS_RUN.studies
config.clear()
config.update(THIS_RUN.config)


def say_last(*messages):
    """After Snakemake's own closing lines, where it will be seen."""
    atexit.register(print, "", *THIS_RUN.notes, *messages, sep="\n", file=sys.stderr)


def point_to_report():
    pages = [Path(config["results"], name) for name in ("report.html", "qc.html")]
    made = [f"The report is {page}" for page in pages if page.exists() and page.stat().st_mtime >= STARTED]
    for paper in sorted(Path(config["results"]).glob("paper/*")):
        made += [f"The paper's tables and figures are in {paper}"] * (paper.stat().st_mtime >= STARTED)
    say_last(*made)


def repeat_problems():
    say_last(*problems_since(Path(config["results"], "logs"), STARTED))
