rule classify:
    """Benchmark the classifiers on every feature set."""
    input:
        "<results>/tables/classification.csv",
        lambda w: classifier_card(),


rule assign_folds:
    """Give each benchmarked field its fold, which is the same for both sources."""
    input:
        fields="<results>/work/fields.csv",
    output:
        folds="<results>/work/folds.csv",
    log:
        "<results>/logs/assign_folds.log",
    localrule: True
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("list"),
    params:
        settings=BENCHMARK,
        sources=lambda w: benchmarked(),
        screen=lambda w: SCREEN.part(*benchmarked()),
        code=hash_source("assign_folds"),
    script:
        "../scripts/assign_folds.py"


rule cross_validate:
    """Predict every labelled field from the other groups, with one feature set."""
    input:
        features=labelled_features,
        folds=rules.assign_folds.output.folds,
    output:
        outcomes="<results>/work/outcomes/{source}/{features}.h5",
    log:
        "<results>/logs/cross_validate/{source}/{features}.log",
    group:
        None if MANY_FIELDS else grouped("classifiers")
    conda:
        ANALYSIS_ENV
    threads: 8 if MANY_FIELDS else 1
    resources:
        **needs("cross_validate"),
    params:
        seed=config["seed"],
        classifiers=lambda w: [kind for name, kind in PAIRINGS if name == w.features and kind not in NETWORKS],
        code=hash_source("cross_validate"),
    script:
        "../scripts/cross_validate.py"


rule shrink_stains:
    """Make one chunk's nuclear stains small enough for the image CNN."""
    input:
        supplied,
    output:
        thumbnails="<results>/work/thumbnails/{plate}/{chunk}.h5",
    log:
        "<results>/logs/thumbnails/{plate}/{chunk}.log",
    group:
        grouped("thumbnails")
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("read"),
    params:
        fields=lambda w: plan.job(w.plate, w.chunk, [NUCLEI]),
        code=hash_source("shrink_stains"),
    script:
        "../scripts/shrink_stains.py"


rule cross_validate_cnn:
    """The same with a CNN, in the same folds."""
    input:
        features=labelled_features,
        folds=rules.assign_folds.output.folds,
        thumbnails=thumbnails,
        fields="<results>/work/fields.csv",
    output:
        outcomes="<results>/work/outcomes/{source}/cnn/{features}.h5",
    log:
        "<results>/logs/cross_validate/{source}/cnn/{features}.log",
    conda:
        TORCH_ENV
    threads: 1
    resources:
        **needs("cnn", gpu=True),
    params:
        seed=config["seed"],
        epochs=config["classify"]["epochs"],
        code=hash_source("cross_validate_cnn"),
    script:
        "../scripts/cross_validate_cnn.py"


rule score_classifiers:
    """Select among the candidates inside each training fold, and score every row."""
    input:
        unpack(lambda w: {source: outcomes(PAIRINGS, source) for source in benchmarked()}),
        features=lambda w: [feature_file(source, "count") for source in benchmarked()],
        folds=rules.assign_folds.output.folds,
    output:
        table=report("<results>/tables/classification.csv", category="Classification"),
        predictions="<results>/tables/classification_predictions.csv",
        comparisons="<results>/tables/classification_comparisons.csv",
        times="<results>/tables/classification_times.csv",
    log:
        "<results>/logs/score_classifiers.log",
    group:
        grouped("classification")
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("score"),
    params:
        sources=lambda w: benchmarked(),
        seed=config["seed"],
        simulated=plan.simulated,
        code=hash_source("score_classifiers"),
    script:
        "../scripts/score_classifiers.py"


rule explain_classes:
    """Ask each diagram, dimension and scale what it tells of the labels beyond count and area."""
    input:
        folds=rules.assign_folds.output.folds,
        fields="<results>/work/fields.csv",
        diagrams=lambda w: diagrams(explained_source()),
        topology=lambda w: feature_file(explained_source(), "topology"),
        counts=lambda w: feature_file(explained_source(), "count_area"),
    output:
        table="<results>/tables/signal.csv",
        figure=figure_files("signal", "Classification"),
    log:
        "<results>/logs/explain_classes.log",
    group:
        grouped("classification")
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("explain"),
    params:
        source=lambda w: explained_source(),
        seed=config["seed"],
        simulated=plan.simulated,
        code=hash_source("explain_classes"),
    script:
        "../scripts/explain_classes.py"


rule save_classifier:
    """Save the best classifier of nuclei from brightfield beside the network that found them."""
    input:
        folds=rules.assign_folds.output.folds,
        weights="<results>/models/brightfield/weights.safetensors",
        outcomes=outcomes(SAVABLE, BRIGHTFIELD),
        features=[feature_file(BRIGHTFIELD, name) for name in OWN_FEATURE_SETS],
        diagrams=lambda w: diagrams(BRIGHTFIELD),
        fields="<results>/work/fields.csv",
    output:
        card="<results>/models/brightfield/classifier.json",
        examples="<results>/models/brightfield/classifier.parquet",
    log:
        "<results>/logs/save_classifier.log",
    group:
        grouped("classification")
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("cross_validate"),
    params:
        names=OWN_FEATURE_SETS,
        label=config["classify"].get("label"),
        seed=config["seed"],
        simulated=plan.simulated,
        code=hash_source("save_classifier"),
    script:
        "../scripts/save_classifier.py"
