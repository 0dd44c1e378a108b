# What every rule uses.

import os

from topoplate.code_hash import hash_library, hash_source
from topoplate.environments import write_conda_environment
from topoplate.locations import WORKFLOW
from topoplate.provenance import commit

ANALYSIS_ENV, GIOTTO_ENV, TORCH_ENV = (
    write_conda_environment(name, Path(".snakemake", "topoplate")) for name in ("analysis", "giotto", "torch")
)
TEMPLATES = sorted((WORKFLOW / "report").glob("*.j2"))

# Jobs keep freed memory for the next image. glibc would hand it back, and each page would be faulted in again.
os.environ.setdefault("GLIBC_TUNABLES", f"glibc.malloc.mmap_threshold={2**25}:glibc.malloc.trim_threshold={2**28}")
# torch's OpenMP threads busy-wait 300,000 iterations by default, which slows training severalfold on shared cores.
os.environ.setdefault("GOMP_SPINCOUNT", "300")


def figure_files(name, category):
    """As PNG and PDF, with its numbers. The first goes into `snakemake --report`."""
    stem = f"<results>/figures/{name}"
    return [report(f"{stem}.png", category=category), f"{stem}.pdf", f"{stem}.csv"]


def environments(wildcards):
    """Those that this config uses, each as its list of packages."""
    return [
        f"<results>/work/environments/{name}.json" for name in ["analysis", *(plate_environments() if plan else [])]
    ]


def describe_data(wildcards):
    data = plan.source.kind if plan else "simulated" if THIS_RUN.simulated else "own"
    return {"data": data, "gpus": GPUS, "input_fingerprint": THIS_RUN.fingerprint}


def report_inputs(wildcards):
    files = {"provenance": "<results>/provenance.json", "templates": TEMPLATES}
    files |= {"all_excluded": "<results>/tables/exclusions.csv"} | (plate_results() if plan else {})
    for name, own in RESULTS.items():
        files |= {name: study_files(name, shown_only=True), f"{name}_excluded": own["excluded"]}
        files[f"{name}_rest"] = study_files(name)
    return files


def about_the_studies(wildcards):
    return {
        name: {"simulated": own.simulated, "settings": own.settings, "entries": config["paper"].get(name, {})}
        for name, own in STUDIES.items()
    }
