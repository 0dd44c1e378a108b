"""Where the project's own files lie: beside the library in a checkout, inside it once installed."""

from pathlib import Path

LIBRARY = Path(__file__).resolve().parent
ROOT = LIBRARY / "bundle" if (LIBRARY / "bundle").is_dir() else LIBRARY.parents[1]
WORKFLOW = ROOT / "workflow"
DEMO_CONFIG = ROOT / "config" / "config.yaml"
ARCHIVE_DIRECTORY = "superseded"  # below a run's results
