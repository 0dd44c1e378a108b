"""Build the record for a results directory of topoplate 0.5.0, which kept none."""

import hashlib
import json
import re
from collections.abc import Iterable
from pathlib import Path

from topoplate.ownership.records import Fingerprint, JobRecord
from topoplate.results import read_json
from topoplate.settings import Config

ORIGIN_FILE = ".origin.json"  # marks such a directory, and holds the config and input fingerprint of its last run
MTIME_TOLERANCE_S = 600  # Snakemake touches a cluster job's outputs some minutes after the job's log ends
_UNEDITED_PREFIXES = (ORIGIN_FILE, "logs/", "work/", "features/", "report.html", "qc.html")  # these date the last run

# The files that 0.5.0 could write. EXPERIMENT stands for the names of the last run's experiments.
_FIELD_MASK = r"[^/]+/[A-Z]{1,2}\d{2,}_f\d+(_t\d+)?\.tif"
_OUTPUT_PATTERNS = {
    "": r"report\.html|qc\.html|provenance\.json|\.origin\.json",
    "data": r"samples\.csv",
    "features": r"(brightfield_)?(count(_area)?|topology(_with_counts)?|giotto|(alpha|cubical)_statistics"
    r"|(contour|resize)_(silhouette|landscape|(timed_)?signature))\.parquet",
    "figures": r"(montage|plates_(nuclei|focus|saturated|debris)|EXPERIMENT_(training|predictions)|diagrams|signal"
    r"|classification|confusion|found_(montage|nuclei)|trust|effects_(plates|landscapes)"
    r"|spectra_(scores|confusion|bands)|phases_(scores|confusion|atoms|tracks|timing|gallery)"
    r"|spots_(overlay|scaling|conflict))\.(png|pdf|csv)|spots_overlays/([^/]+\.png|\.snakemake_timestamp)",
    "logs": r"(calibrate|check|cross_validate|diagrams|environments|fetch_encoder|held_out|intake|masks|nuclei"
    r"|organelles|paper|phases|plot_segmentation|plot_training|predict|score|simulate|spectra|spots|thumbnails|tile"
    r"|train)/.+\.log|(assign_folds|call_classes|explain_classes|fetch_public|(join|list)_exclusions"
    r"|measure_(effects|quality|trust)|plot_(classification|diagrams|effects|found|plates)|record_provenance"
    r"|save_classifier|score_(classifiers|segmentation|truth)|tabulate_nuclei|time_features"
    r"|vectorise_(brightfield_)?(diagrams|giotto)|write_(manifest|qc_report|report|split))\.log",
    "masks": rf"(stain|brightfield|organelles|brightfield_organelles)/{_FIELD_MASK}|spots/[^/]+\.tif"
    r"|[^/]+/\.snakemake_timestamp",
    "models": r"EXPERIMENT/(weights\.safetensors|model\.json|history\.csv|classifier\.(json|parquet))"
    r"|(spectra|phases|spots)/(card\.json|examples\.npz)",
    "paper": r"(plates|spectra|phases)/(table|figure)_\w+\.(csv|tex|txt|png|pdf)",
    "simulated": r"(plates|outlines|plate_maps|spectra|phases|spots)/.*(\.tif|\.csv|\.snakemake_timestamp)",
    "tables": r"(manifest|exclusions|qc|split|nuclei|fields|wells|bias|agreement|calls(_wells)?|hits|signal"
    r"|effects_(wells|landscapes)|(truth|segmentation)(_fields)?|feature_times"
    r"|classification(_predictions|_comparisons|_times)?"
    r"|spectra(_predictions|_test|_test_predictions|_labels|_comparisons|_calls)?"
    r"|phases(_predictions|_labels|_comparisons|_movies|_nuclei|_tracking|_mitotic_index|_episodes|_durations)?"
    r"|spots(_images|_wells|_nuclei|_notes|_topology|_classification(_predictions)?|_tests|_detection)?)\.csv",
    "work": r"(exclusions|plate_exclusions|fields|folds)\.csv|(plan|checks|calibration|truth|examples|checkpoints"
    r"|encoders|environments|predictions|held_out|scores|diagrams|thumbnails|outcomes|spectra|phases|spots)/.+",
}


def compute_run_signature(config: Config, input_fingerprint: str) -> str:
    """Hash what decided whether a file of 0.5.0 was current: the whole config, and all the input files."""
    settings = {key: value for key, value in config.items() if key not in ("results", "gpus")}
    return hashlib.sha256(json.dumps([settings, input_fingerprint], sort_keys=True).encode()).hexdigest()


def _list_outputs(results_directory: Path, experiment_names: Iterable[str]) -> list[Path]:
    experiment_pattern = f"({'|'.join(map(re.escape, experiment_names))})"
    outputs = []
    for directory_name, pattern in _OUTPUT_PATTERNS.items():
        directory = results_directory / directory_name
        regex = re.compile(pattern.replace("EXPERIMENT", experiment_pattern))
        candidates = directory.glob("**/*" if directory_name else "*")
        outputs += [path for path in candidates if regex.fullmatch(path.relative_to(directory).as_posix())]
    return [path for path in outputs if path.is_file() and not path.is_symlink()]


def build_migrated_record(results_directory: Path) -> tuple[JobRecord, Config]:
    """Return one record of all the files of 0.5.0, and the config of its last run.

    A file counts if it has the name of an output and is no newer than the run that wrote it. Its content cannot be
    verified, so its fingerprint holds only a size, and it is never deleted.
    """
    origin = read_json(results_directory / ORIGIN_FILE)
    statuses = {
        path.relative_to(results_directory).as_posix(): path.stat()
        for path in _list_outputs(results_directory, ["brightfield", *origin["models"]])
    }
    last_run_mtime = max(status.st_mtime for path, status in statuses.items() if path.startswith(_UNEDITED_PREFIXES))

    def is_unedited(path: str) -> bool:
        # Snakemake marks a directory output when its job ends, which dates the masks in it precisely.
        timestamp = statuses.get("/".join([*path.split("/")[:2], ".snakemake_timestamp"]))
        return statuses[path].st_mtime <= (timestamp.st_mtime + 1 if timestamp else last_run_mtime + MTIME_TOLERANCE_S)

    files: dict[str, Fingerprint | None] = {
        path: Fingerprint(statuses[path].st_size) for path in statuses if is_unedited(path)
    }
    signature = compute_run_signature(origin["config"], origin["images or plate map"])
    return JobRecord(ORIGIN_FILE, signature, "", files), origin["config"]
