"""What a run needs to know of its movies and labels before any job starts."""

from topoplate.errors import UserError
from topoplate.phases.labels import cycle_of, listed_crops, listed_places
from topoplate.phases.movie_list import Movie, files_of, list_movies
from topoplate.planning.chunks import text_digest
from topoplate.planning.plan import Plan
from topoplate.planning.studies import Study, check_exhibits, digest_of, model_files, simulated_file
from topoplate.plates.channels import NUCLEI
from topoplate.plates.places import FIELD
from topoplate.plates.selection import ImageRef, image_ref
from topoplate.settings import Config
from topoplate.simulate.design import movie_conditions


def movies_of_plates(plan: Plan, settings: Config) -> list[Movie]:
    """Each field of the nuclear stain that has several time points."""
    images, movies = plan.images[plan.images["channel"] == NUCLEI], list[Movie]()
    conditions = plan.column(settings["condition"], "phases.condition") if "condition" in settings else None
    first = images["timepoint"].min()
    for (plate, well, field), own in images.sort_values(["timepoint", "z"]).groupby(["plate", "well", "field"]):
        frames: dict[int, list] = {}
        for row in own.itertuples():
            frames.setdefault(int(row.timepoint - first), []).append(image_ref(row))
        condition = "" if conditions is None else conditions[tuple(own[FIELD].iloc[0])]
        movies += [{"name": f"{plate}/{well}_f{field}", "condition": condition, "frames": frames}] * (len(frames) > 1)
    return movies


def simulated_movies(config: Config) -> list[Movie]:
    return [
        {"name": name, "condition": condition, "stack": ImageRef(simulated_file(config, "phases", f"{name}.tif"))}
        for name, condition in movie_conditions(config["phases"]["simulate"]["movies"]).items()
    ]


def check_paper(config: Config, learns: bool) -> None:
    check_exhibits(config, "phases", ["by_descriptor", "by_measure", "by_coding"])
    settings = config["phases"]
    for name, entry in config["paper"]["phases"].items():
        coded = "topographic" in settings["codings"] and entry["descriptor"] in settings["descriptors"]
        if not (learns and coded and "svm" in settings["classifiers"]):
            raise UserError(
                f"config: paper.phases.{name} needs labels to learn from, the descriptor {entry['descriptor']}, "
                "the topographic coding and the svm."
            )


def plan_phases(config: Config, plan: Plan | None) -> Study:
    settings = config["phases"]
    simulated = "simulate" in settings and not {"movies", "crops"} & set(settings)
    if simulated:
        movies = simulated_movies(config)
        settings = settings | (
            {} if "model" in settings else {"labels": simulated_file(config, "phases", "labels.csv")}
        )
    else:
        movies = list_movies(settings) if "movies" in settings else movies_of_plates(plan, settings) if plan else []
    sheets = [settings[key] for key in ("crops", "labels") if key in settings]
    if not movies and ("crops" not in settings or "labels" in settings):
        raise UserError("config: phases needs movies, plates whose nuclei have time points, or crops to learn from.")
    if sheets and "model" in settings:
        raise UserError("config: phases.model is applied as it is, so it cannot go with crops or labels to learn from.")
    check_paper(config, bool(sheets))
    files, labels = model_files(config, "phases", [settings["model"]] if "model" in settings else []), list[str]()
    if "crops" in settings:
        crops = listed_crops(settings)
        files, labels = files + list(crops["path"]), list(crops["label"])
    if "labels" in settings and not simulated:
        labels += list(listed_places(settings, [movie["name"] for movie in movies])["label"])
    if labels and (movies or "order" in settings):
        cycle_of(sorted(set(labels)), settings.get("order"))
    parts = {  # named after the movie, so that another movie moves none
        f"p{text_digest(movie['name'])}": {"movies": [movie], "digest": "" if simulated else digest_of(files_of(movie))}
        for movie in movies
    }
    digest = digest_of(files + ([] if simulated else sheets))
    movie_files = [path for movie in movies for path in files_of(movie)] if "movies" in settings else []
    return Study(settings, simulated, digest, max(len(labels), 1000), parts, input_files=(*files, *movie_files))
