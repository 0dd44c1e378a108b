rule truth:
    """Make the ground truth, and score it where there are outlines."""
    input:
        lambda w: truths(),
        truths(organelle_fields(), "organelles"),
        truth_table(),
        "<results>/tables/qc.csv",


rule masks:
    """Write label images for other programs."""
    input:
        mask_folders,


rule calibrate_plate:
    """Estimate one stain's illumination, and the size of nuclei, from a sample of one plate."""
    input:
        supplied,
    output:
        calibration="<results>/work/calibration/{plate}/{role}.json",
    log:
        "<results>/logs/calibrate/{plate}/{role}.log",
    group:
        grouped("calibrations")
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("calibrate"),
    params:
        fields=lambda w: plan.calibration_sample(w.plate, w.role),
        diameter=lambda w: config["truth"]["nucleus_diameter_px"] if w.role == NUCLEI else "auto",
        code=hash_source("calibrate_plate"),
    script:
        "../scripts/calibrate_plate.py"


rule threshold_nuclei:
    """Turn one chunk's nuclear stain into separate nuclei."""
    input:
        calibration=lambda w: f"<results>/work/calibration/{w.plate}/{truth_role(w.truth_rule)}.json",
    output:
        truth="<results>/work/truth/{truth_rule}/nuclei/{plate}/{chunk}.h5",
    log:
        "<results>/logs/nuclei/{truth_rule}/{plate}/{chunk}.log",
    group:
        grouped("nuclei")
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("nuclei"),
    params:
        fields=lambda w: plan.job(
            w.plate, w.chunk, roles_read_for(truth_role(w.truth_rule)), plan.with_truth(w.truth_rule)
        ),
        rule=lambda w: rule_settings(w.truth_rule),
        code=hash_source("threshold_nuclei"),
    script:
        "../scripts/threshold_nuclei.py"


rule threshold_organelles:
    """Turn one chunk's four stains into one label image for each field."""
    input:
        nuclei=rules.threshold_nuclei.output.truth,
        calibrations=expand("<results>/work/calibration/{{plate}}/{role}.json", role=ORGANELLES[:-1]),
    output:
        truth="<results>/work/truth/{truth_rule}/organelles/{plate}/{chunk}.h5",
    log:
        "<results>/logs/organelles/{truth_rule}/{plate}/{chunk}.log",
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("organelles"),
    params:
        fields=lambda w: plan.job(w.plate, w.chunk, ORGANELLES, organelle_fields(w.truth_rule)),
        rule=lambda w: rule_settings(w.truth_rule),
        code=hash_source("threshold_organelles"),
    script:
        "../scripts/threshold_organelles.py"


rule score_truth:
    """Score the thresholded nuclei against outlines."""
    input:
        truths=truths(outlined_fields()),
        fields="<results>/work/fields.csv",
    output:
        table="<results>/tables/truth.csv",
        fields="<results>/tables/truth_fields.csv",
    log:
        "<results>/logs/score_truth.log",
    group:
        grouped("quality")
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("compare", lambda w: outlined_fields()),
    params:
        outlined=lambda w: selections(outlined_fields(), [OUTLINES]),
        seed=config["seed"],
        simulated=plan.simulated,
        code=hash_source("score_truth"),
    script:
        "../scripts/score_truth.py"


rule measure_quality:
    """Gather each field's count, focus, saturation and debris, and flag the odd ones."""
    input:
        truths=lambda w: truths() if STAIN in sources() else [],
        checks=rules.list_exclusions.input.checks,
        fields="<results>/work/fields.csv",
    output:
        table="<results>/tables/qc.csv",
    log:
        "<results>/logs/measure_quality.log",
    group:
        grouped("quality")
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("list"),
    params:
        simulated=plan.simulated,
        code=hash_source("measure_quality"),
    script:
        "../scripts/measure_quality.py"


rule export_masks:
    """Write one source's label images as TIFF, in folders named as the plates are."""
    input:
        stores=mask_stores,
        fields="<results>/work/fields.csv",
    output:
        # The masks are not declared, since Snakemake would delete their directory with any user's files in it.
        sentinel=touch("<results>/work/masks/{mask_set,stain|brightfield|organelles|brightfield_organelles}.done"),
    log:
        "<results>/logs/masks/{mask_set}.log",
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("compare"),
    params:
        array=lambda w: "classes" if w.mask_set == "brightfield_organelles" else "labels",
        simulated=plan.simulated,
        code=hash_source("export_masks"),
    script:
        "../scripts/export_masks.py"
