rule segment:
    """Train the networks, and score them on held-out fields."""
    input:
        "<results>/tables/segmentation.csv",


rule write_split:
    """Record which side each field is on. Groups never cross."""
    input:
        fields="<results>/work/fields.csv",
    output:
        table="<results>/tables/split.csv",
    log:
        "<results>/logs/write_split.log",
    group:
        grouped("segmentation")
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("list"),
    params:
        plan=lambda w: plan.part_for_split(),
        simulated=plan.simulated,
        code=hash_source("write_split"),
    script:
        "../scripts/write_split.py"


rule fit_intake:
    """Decide the scale at which a network sees fields, from the plates that it learns on."""
    input:
        calibrations=lambda w: calibrations(plan.learning(w.experiment), experiment_of(w).task.truth),
    output:
        intake="<results>/work/examples/{experiment}/intake.json",
    log:
        "<results>/logs/intake/{experiment}.log",
    group:
        grouped("tiles")
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("brief"),
    params:
        task=lambda w: experiment_of(w).settings("task"),
        code=hash_source("fit_intake"),
    script:
        "../scripts/fit_intake.py"


rule tile_fields:
    """Prepare one plate's training and validation fields."""
    input:
        intake=rules.fit_intake.output.intake,
        truths=lambda w: experiment_truths(w.experiment, on_plate(plan.learning(w.experiment), w.plate)),
    output:
        examples="<results>/work/examples/{experiment}/{plate}/examples.h5",
    log:
        "<results>/logs/tile/{experiment}/{plate}.log",
    group:
        grouped("tiles")
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("tile", lambda w: plan.learning(w.experiment)),
    params:
        fields=lambda w: plan.job(w.plate, "", input_roles(w), plan.learning(w.experiment), by_split=True),
        classes=lambda w: experiment_of(w).task.classes,
        code=hash_source("tile_fields"),
    script:
        "../scripts/tile_fields.py"


rule train_network:
    """Train one experiment's network. A killed job resumes from its checkpoint."""
    input:
        intake=rules.fit_intake.output.intake,
        examples=examples,
        encoder=lambda w: encoder_file(w.experiment),
        earlier=earlier_files,
        # Training waits for the image checks, but a new plate map repeats it only if it changes the examples.
        fields=ancient("<results>/work/fields.csv"),
    output:
        weights="<results>/models/{experiment}/weights.safetensors",
        model="<results>/models/{experiment}/model.json",
        history="<results>/models/{experiment}/history.csv",
    log:
        "<results>/logs/train/{experiment}.log",
    conda:
        TORCH_ENV
    threads: 4 * GPUS or 8
    resources:
        **needs_of_training(),
    params:
        settings=lambda w: experiment_of(w).settings("training"),
        checkpoint=lambda w: str(Path(config["results"], get_checkpoint_path(w))),
        classes=lambda w: experiment_of(w).task.classes,
        channels=lambda w: tuple(name for role in input_roles(w) for name in plan.names_in_order[role]),
        seed=config["seed"],
        simulated=plan.simulated,
        code=hash_source("train_network"),
    script:
        "../scripts/train_network.py"


rule predict_fields:
    """Find the nuclei of one chunk in brightfield."""
    input:
        unpack(model_files),
        supplied=supplied,
    output:
        labels="<results>/work/predictions/{plate}/{chunk}.h5",
    log:
        "<results>/logs/predict/{plate}/{chunk}.log",
    conda:
        TORCH_ENV
    threads: 1
    resources:
        **needs("predict", gpu=True),
    params:
        fields=lambda w: plan.job(w.plate, w.chunk, [BRIGHTFIELD], untested_fields()),
        flips=lambda w: plan.experiments[BRIGHTFIELD].flips,
        precision=lambda w: plan.experiments[BRIGHTFIELD].training.precision,
        code=hash_source("predict_fields"),
    script:
        "../scripts/predict_fields.py"


rule predict_held_out:
    """Apply a network to one plate's test fields, and measure its loss on them."""
    input:
        unpack(model_files),
        truths=lambda w: experiment_truths(w.experiment, on_plate(plan.tested(w.experiment), w.plate)),
    output:
        labels="<results>/work/held_out/{experiment}/{plate}/labels.h5",
    log:
        "<results>/logs/held_out/{experiment}/{plate}.log",
    conda:
        TORCH_ENV
    threads: 1
    resources:
        **needs("predict", lambda w: plan.tested(w.experiment), gpu=True),
    params:
        fields=lambda w: plan.job(w.plate, "", input_roles(w), plan.tested(w.experiment)),
        flips=lambda w: experiment_of(w).flips,
        precision=lambda w: experiment_of(w).training.precision,
        code=hash_source("predict_fields"),
    script:
        "../scripts/predict_fields.py"


rule score_fields:
    """Compare one experiment's predictions with the truth, on whole test fields."""
    input:
        truths=lambda w: experiment_truths(w.experiment, plan.tested(w.experiment)),
        predictions=lambda w: held_out(w.experiment),
        fields="<results>/work/fields.csv",
    output:
        scores="<results>/work/scores/{experiment}.csv",
    log:
        "<results>/logs/score/{experiment}.log",
    group:
        grouped("segmentation")
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("compare", lambda w: plan.tested(w.experiment)),
    params:
        tested=lambda w: plate_selections(plan.tested(w.experiment), input_roles(w)),
        classes=lambda w: experiment_of(w).task.classes,
        code=hash_source("score_fields"),
    script:
        "../scripts/score_fields.py"


rule score_segmentation:
    """Sum up the test fields of every experiment."""
    input:
        scores=lambda w: expand("<results>/work/scores/{name}.csv", name=experiments(insist=True)),
        split=rules.write_split.output.table,
    output:
        table=report("<results>/tables/segmentation.csv", category="Segmentation"),
        fields="<results>/tables/segmentation_fields.csv",
    log:
        "<results>/logs/score_segmentation.log",
    group:
        grouped("segmentation")
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("list"),
    params:
        seed=config["seed"],
        simulated=plan.simulated,
        code=hash_source("score_segmentation"),
    script:
        "../scripts/score_segmentation.py"
