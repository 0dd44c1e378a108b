"""What a run needs to know of its spectra before any job starts."""

from topoplate.errors import UserError
from topoplate.planning.studies import Study, check_exhibits, digest_of, model_files, simulated_file
from topoplate.settings import Config
from topoplate.spectra.listing import is_wide, list_spectra


def plan_spectra(config: Config, _: object = None) -> Study:
    settings = config["spectra"]
    files = model_files(config, "spectra", [settings["model"]] if "model" in settings else [])
    if files and config["paper"]["spectra"]:
        raise UserError("config: paper.spectra trains its own models, so it cannot go with spectra.model.")
    check_exhibits(config, "spectra", ["examples", "all_spectra", "pipeline", "confusion"])
    if "table" not in settings:
        if "simulate" not in settings:
            raise UserError("config: nothing says where the spectra are. Add  spectra: {table: FILE}")
        design, table = settings["simulate"], simulated_file(config, "spectra", "spectra.csv")
        return Study(settings | {"table": table}, True, digest_of(files), design["subjects"] * design["spectra"])
    tables = [table for table, _ in list_spectra(settings)]
    files += [settings[key] for key in ("table", "test_table") if key in settings]
    listed = [path for table in tables if not is_wide(list(table)) for path in table["path"]]
    input_files = (*files, *listed)
    return Study(settings, False, digest_of(input_files), sum(map(len, tables)), input_files=input_files)
