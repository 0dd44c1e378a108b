PHASES = STUDIES["phases"]
PHASES_MODEL, MOVIE_PARTS = PHASES.settings.get("model"), list(PHASES.parts)
MOVIES = [movie["name"] for part in PHASES.parts.values() for movie in part["movies"]]
LEARNS_PHASES = bool({"crops", "labels"} & set(PHASES.settings))
LEARNS_ATOMS = LEARNS_PHASES and "topographic" in PHASES.settings["codings"]
LABELS_MOVIES = bool(MOVIES and (LEARNS_PHASES or PHASES_MODEL))
PHASES_CARD = "<results>/models/phases/card.json" if LEARNS_PHASES else []
TRACKS = expand("<results>/work/phases/tracks/{part}.h5", part=MOVIE_PARTS)
RESULTS["phases"] = {
    "tables": ["phases", "phases_labels", "phases_comparisons"] * LEARNS_PHASES
    + ["phases_movies"] * bool(MOVIES)
    + ["phases_durations"] * LABELS_MOVIES
    + ["phases_tracking"] * PHASES.simulated,
    "figures": ["phases_scores", "phases_confusion"] * LEARNS_PHASES
    + ["phases_atoms"] * LEARNS_ATOMS
    + ["phases_tracks"] * bool(MOVIES)
    + ["phases_timing", "phases_gallery"] * LABELS_MOVIES,
    "unshown": ["phases_nuclei"] * bool(MOVIES),
    "excluded": expand("<results>/work/phases/excluded/{part}.csv", part=MOVIE_PARTS + ["labels"] * LEARNS_PHASES),
}


if PHASES.simulated:

    rule simulate_movies:
        """Make stand-in movies with known tracks and phases, and label some nuclei in half of them."""
        output:
            movies=expand("<results>/simulated/phases/{movie}.tif", movie=MOVIES),
            labels="<results>/simulated/phases/labels.csv",
            truth="<results>/simulated/phases/truth.csv",
        log:
            "<results>/logs/phases/simulate.log",
        conda:
            ANALYSIS_ENV
        threads: 1
        resources:
            **study_needs("movies", PHASES),
        params:
            design=PHASES.settings["simulate"],
            seed=config["seed"],
            code=hash_source("simulate_movies"),
        script:
            "../scripts/simulate_movies.py"


rule measure_movies:
    """Estimate a resting nucleus's size from a sample of the movies."""
    input:
        rules.simulate_movies.output.movies if PHASES.simulated else [],
    output:
        diameter="<results>/work/phases/diameter.json",
    log:
        "<results>/logs/phases/measure.log",
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **study_needs("movies", PHASES),
    params:
        parts=list(PHASES.parts.values())[:: (len(MOVIES) // 16) | 1],  # an odd step, as conditions may take turns
        model=PHASES_MODEL,
        code=hash_source("measure_movies"),
    script:
        "../scripts/measure_movies.py"


rule track_nuclei:
    """Find, crop and track the nuclei of one movie."""
    input:
        rules.simulate_movies.output.movies if PHASES.simulated else [],
        diameter=rules.measure_movies.output.diameter if PHASES.settings["nucleus_diameter_px"] == "auto" else [],
    output:
        tracks="<results>/work/phases/tracks/{part}.h5",
        excluded="<results>/work/phases/excluded/{part}.csv",
    log:
        "<results>/logs/phases/track/{part}.log",
    group:
        grouped("movies")
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **study_needs("movies", PHASES),
    params:
        part=lambda w: PHASES.parts[w.part],
        diameter=PHASES.settings["nucleus_diameter_px"],
        code=hash_source("track_nuclei"),
    script:
        "../scripts/track_nuclei.py"


rule plot_tracks:
    """Count each movie's tracks, and draw the first few."""
    input:
        tracks=TRACKS,
        excluded=expand(rules.track_nuclei.output.excluded, part=MOVIE_PARTS),
    output:
        movies="<results>/tables/phases_movies.csv",
        figure=figure_files("phases_tracks", "Phases"),
    log:
        "<results>/logs/phases/plot_tracks.log",
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **study_needs("crops", PHASES),
    params:
        simulated=PHASES.simulated,
        code=hash_source("plot_tracks"),
    script:
        "../scripts/plot_tracks.py"


rule gather_examples:
    """Collect the labelled crops, from a sheet or from the movies."""
    input:
        tracks=TRACKS if "labels" in PHASES.settings else [],
        looked_at=ancient(rules.plot_tracks.output.figure) if "labels" in PHASES.settings else [],
    output:
        examples="<results>/work/phases/examples.h5",
        excluded="<results>/work/phases/excluded/labels.csv",
    log:
        "<results>/logs/phases/gather_examples.log",
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **study_needs("crops", PHASES),
    params:
        settings=settings_of(PHASES, "crops", "index", "labels", "label", "group_by", "split", "first_frame"),
        movies=MOVIES if "labels" in PHASES.settings else [],
        files=PHASES.digest,
        code=hash_source("gather_examples"),
    script:
        "../scripts/gather_examples.py"


rule cross_validate_phases:
    """Predict every labelled nucleus from the others, with one descriptor and its codings."""
    input:
        examples=rules.gather_examples.output.examples,
    output:
        outcomes="<results>/work/phases/outcomes/{descriptor}.h5",
    log:
        "<results>/logs/phases/cross_validate/{descriptor}.log",
    conda:
        ANALYSIS_ENV
    threads: 8 if PHASES.samples > 4000 else 1
    resources:
        **study_needs("crops_trial", PHASES),
    params:
        settings=settings_of(PHASES, "split", "folds", "codings", "classifiers", "dictionary"),
        seed=config["seed"],
        code=hash_source("cross_validate_phases"),
    script:
        "../scripts/cross_validate_phases.py"


rule score_phases:
    """Score the benchmark, and save the model."""
    input:
        examples=rules.gather_examples.output.examples,
        outcomes=expand(rules.cross_validate_phases.output.outcomes, descriptor=PHASES.settings["descriptors"]),
    output:
        table="<results>/tables/phases.csv",
        predictions="<results>/tables/phases_predictions.csv",
        labels="<results>/tables/phases_labels.csv",
        comparisons="<results>/tables/phases_comparisons.csv",
        card="<results>/models/phases/card.json",
        examples="<results>/models/phases/examples.npz",
    log:
        "<results>/logs/phases/score.log",
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **study_needs("crops_trial", PHASES),
    params:
        settings=settings_of(PHASES, "split", "folds", "descriptors", "dictionary", "order"),
        seed=config["seed"],
        simulated=PHASES.simulated,
        code=hash_source("score_phases"),
    script:
        "../scripts/score_phases.py"


rule plot_phases:
    """Draw the scores and the atoms, and make the paper's table and figures."""
    input:
        examples=rules.gather_examples.output.examples,
        table=rules.score_phases.output.table,
        labels=rules.score_phases.output.labels,
        predictions=rules.score_phases.output.predictions,
    output:
        scores=figure_files("phases_scores", "Phases"),
        confusion=figure_files("phases_confusion", "Phases"),
        atoms=figure_files("phases_atoms", "Phases") if LEARNS_ATOMS else [],
        exhibits=study_exhibits("phases"),
    log:
        "<results>/logs/phases/plot.log",
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **study_needs("crops", PHASES),
    params:
        settings=settings_of(PHASES, "split", "dictionary"),
        entries=config["paper"]["phases"],
        seed=config["seed"],
        simulated=PHASES.simulated,
        code=hash_source("plot_phases"),
    script:
        "../scripts/plot_phases.py"


rule label_phases:
    """Give each nucleus of one movie its phase, if there is a model, and smooth them along the tracks."""
    input:
        tracks=rules.track_nuclei.output.tracks,
        card=PHASES_CARD,
    output:
        nuclei="<results>/work/phases/nuclei/{part}.parquet",
    log:
        "<results>/logs/phases/label/{part}.log",
    group:
        grouped("labels")
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **study_needs("movies", PHASES),
    params:
        model=PHASES_MODEL,
        order=PHASES.settings.get("order"),
        files=PHASES.digest,
        code=hash_source("label_phases"),
    script:
        "../scripts/label_phases.py"


rule summarise_phases:
    """List every nucleus, and measure the mitotic index and the phases' durations."""
    input:
        nuclei=expand(rules.label_phases.output.nuclei, part=MOVIE_PARTS),
        tracks=TRACKS,
        movies=rules.plot_tracks.output.movies,
        card=PHASES_CARD,
        truth=rules.simulate_movies.output.truth if PHASES.simulated else [],
        labels=rules.simulate_movies.output.labels if PHASES.simulated else [],
    output:
        nuclei="<results>/tables/phases_nuclei.csv",
        tracking="<results>/tables/phases_tracking.csv" if PHASES.simulated else [],
        index_table="<results>/tables/phases_mitotic_index.csv" if LABELS_MOVIES else [],
        episodes="<results>/tables/phases_episodes.csv" if LABELS_MOVIES else [],
        durations="<results>/tables/phases_durations.csv" if LABELS_MOVIES else [],
        timing=figure_files("phases_timing", "Phases") if LABELS_MOVIES else [],
        gallery=figure_files("phases_gallery", "Phases") if LABELS_MOVIES else [],
    log:
        "<results>/logs/phases/summarise.log",
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **study_needs("movies", PHASES),
    params:
        model=PHASES_MODEL,
        order=PHASES.settings.get("order"),
        minutes=PHASES.settings.get("minutes_per_frame"),
        simulated=PHASES.simulated,
        code=hash_source("summarise_phases"),
    script:
        "../scripts/summarise_phases.py"
