from topoplate.spectra.grids import tried_features

SPECTRA, SPECTRA_PAPER = STUDIES["spectra"], config["paper"]["spectra"]
SPECTRA_MODEL, SPECTRA_FEATURES = SPECTRA.settings.get("model"), tried_features(SPECTRA.settings)
SPECTRA_TRIAL = settings_of(SPECTRA, "classes", "augment", "folds", "classifiers", "grid")
RESULTS["spectra"] = {
    "tables": ["spectra_test", "spectra_calls", *([] if SPECTRA_MODEL else ["spectra", "spectra_comparisons"])],
    "figures": [] if SPECTRA_MODEL else ["spectra_scores", "spectra_confusion", "spectra_bands"],
    "excluded": ["<results>/work/spectra/excluded.csv"],
}


rule simulate_spectra:
    """Make stand-in spectra of four grades."""
    output:
        table="<results>/simulated/spectra/spectra.csv",
    log:
        "<results>/logs/spectra/simulate.log",
    localrule: True
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **study_needs("brief", SPECTRA),
    params:
        design=SPECTRA.settings.get("simulate", {}) | {"seed": config["seed"]},
        code=hash_source("simulate_spectra"),
    script:
        "../scripts/simulate_spectra.py"


rule prepare_spectra:
    """Read and clean the spectra, and make their Rips diagrams."""
    input:
        rules.simulate_spectra.output if SPECTRA.simulated else [],
    output:
        spectra="<results>/work/spectra/spectra.h5",
        excluded="<results>/work/spectra/excluded.csv",
    log:
        "<results>/logs/spectra/prepare.log",
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **study_needs("spectra", SPECTRA),
    params:
        settings=settings_of(SPECTRA, but=["features", "classifiers", "grid", "folds", "negative", "classes"])
        | {
            "augment": SPECTRA.settings["augment"]
            or any(own["kind"] == "fixed_split" for own in SPECTRA_PAPER.values())
        },
        diagrams=bool(SPECTRA_PAPER) or (not SPECTRA_MODEL and any("rips" in name for name in SPECTRA_FEATURES)),
        seed=config["seed"],
        files=SPECTRA.digest,
        code=hash_source("prepare_spectra"),
    script:
        "../scripts/prepare_spectra.py"


rule cross_validate_spectra:
    """Predict every labelled spectrum from the other subjects, with one feature set."""
    input:
        spectra=rules.prepare_spectra.output.spectra,
    output:
        outcomes="<results>/work/spectra/outcomes/{features}.h5",
    log:
        "<results>/logs/spectra/cross_validate/{features}.log",
    wildcard_constraints:
        features=r"[\w.]+",
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **study_needs("spectra_trial", SPECTRA),
    params:
        settings=SPECTRA_TRIAL,
        seed=config["seed"],
        code=hash_source("cross_validate_spectra"),
    script:
        "../scripts/cross_validate_spectra.py"


if not SPECTRA_MODEL:

    rule score_spectra:
        """Score the folds and the test set, and save the model."""
        input:
            spectra=rules.prepare_spectra.output.spectra,
            outcomes=expand(rules.cross_validate_spectra.output.outcomes, features=SPECTRA_FEATURES),
        output:
            table="<results>/tables/spectra.csv",
            predictions="<results>/tables/spectra_predictions.csv",
            test="<results>/tables/spectra_test.csv",
            test_predictions="<results>/tables/spectra_test_predictions.csv",
            labels="<results>/tables/spectra_labels.csv",
            comparisons="<results>/tables/spectra_comparisons.csv",
            card="<results>/models/spectra/card.json",
            examples="<results>/models/spectra/examples.npz",
        log:
            "<results>/logs/spectra/score.log",
        conda:
            ANALYSIS_ENV
        threads: 1
        resources:
            **study_needs("spectra_trial", SPECTRA),
        params:
            settings=SPECTRA.settings,
            seed=config["seed"],
            simulated=SPECTRA.simulated,
            code=hash_source("score_spectra"),
        script:
            "../scripts/score_spectra.py"

    rule plot_spectra:
        """Draw the scores, and find the bands that decide."""
        input:
            spectra=rules.prepare_spectra.output.spectra,
            scores=[rules.score_spectra.output.table, rules.score_spectra.output.test],
            predictions=[rules.score_spectra.output.predictions, rules.score_spectra.output.test_predictions],
        output:
            scores=figure_files("spectra_scores", "Spectra"),
            confusion=figure_files("spectra_confusion", "Spectra"),
            bands=figure_files("spectra_bands", "Spectra"),
        log:
            "<results>/logs/spectra/plot.log",
        conda:
            ANALYSIS_ENV
        threads: 1
        resources:
            **study_needs("spectra", SPECTRA),
        params:
            settings=settings_of(SPECTRA, "classes", "augment", "features"),
            seed=config["seed"],
            simulated=SPECTRA.simulated,
            code=hash_source("plot_spectra"),
        script:
            "../scripts/plot_spectra.py"


rule grade_spectra:
    """Grade every spectrum that the model did not learn from."""
    input:
        spectra=rules.prepare_spectra.output.spectra,
        card=[] if SPECTRA_MODEL else "<results>/models/spectra/card.json",
    output:
        calls="<results>/tables/spectra_calls.csv",
        test="<results>/tables/spectra_test.csv" if SPECTRA_MODEL else [],
    log:
        "<results>/logs/spectra/grade.log",
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **study_needs("spectra", SPECTRA),
    params:
        model=SPECTRA_MODEL,
        simulated=SPECTRA.simulated,
        code=hash_source("grade_spectra"),
    script:
        "../scripts/grade_spectra.py"


if SPECTRA_PAPER:

    rule make_spectra_exhibits:
        """Make the paper's tables and figures. One job, since many of them share their fits."""
        input:
            spectra=rules.prepare_spectra.output.spectra,
        output:
            study_exhibits("spectra"),
        log:
            "<results>/logs/spectra/paper.log",
        conda:
            ANALYSIS_ENV
        threads: 8 if SPECTRA.settings["grid"] == "paper" else 1
        resources:
            **study_needs("spectra_paper", SPECTRA),
        params:
            entries=SPECTRA_PAPER,
            settings=settings_of(SPECTRA, "grid"),
            seed=config["seed"],
            simulated=SPECTRA.simulated,
            code=hash_source("make_spectra_exhibits"),
        script:
            "../scripts/make_spectra_exhibits.py"
