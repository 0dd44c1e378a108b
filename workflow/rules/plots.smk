rule qc:
    """Show the plates and their ground truth, without training anything."""
    input:
        "<results>/qc.html",


rule plot_plates:
    """Draw the plates' heat maps and a montage of outlined fields."""
    input:
        quality="<results>/tables/qc.csv",
        truths=lambda w: truths(),
    output:
        montage=figure_files("montage", "Quality"),
        nuclei=figure_files("plates_nuclei", "Quality"),
        focus=figure_files("plates_focus", "Quality"),
        saturated=figure_files("plates_saturated", "Quality"),
        debris=figure_files("plates_debris", "Quality"),
    log:
        "<results>/logs/plot_plates.log",
    group:
        grouped("quality")
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("plot"),
    params:
        simulated=plan.simulated,
        code=hash_source("plot_plates"),
    script:
        "../scripts/plot_plates.py"


rule plot_training:
    """Draw one experiment's loss curves."""
    input:
        history=rules.train_network.output.history,
        model=rules.train_network.output.model,
    output:
        curves=figure_files("{experiment}_training", "Segmentation"),
    log:
        "<results>/logs/plot_training/{experiment}.log",
    group:
        grouped("segmentation")
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("plot"),
    params:
        simulated=plan.simulated,
        code=hash_source("plot_training"),
    script:
        "../scripts/plot_training.py"


rule plot_segmentation:
    """Draw one experiment's best, median and worst predictions."""
    input:
        unpack(model_files),
        scores=rules.score_fields.output.scores,
        truths=lambda w: experiment_truths(w.experiment, plan.tested(w.experiment)),
        predictions=lambda w: held_out(w.experiment),
    output:
        overlays=figure_files("{experiment}_predictions", "Segmentation"),
    log:
        "<results>/logs/plot_segmentation/{experiment}.log",
    group:
        grouped("segmentation")
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("plot"),
    params:
        listings=lambda w: plan.listings(plan.tested(w.experiment)),
        simulated=plan.simulated,
        code=hash_source("plot_segmentation"),
    script:
        "../scripts/plot_segmentation.py"


rule plot_diagrams:
    """Draw typical fields beside their persistence diagrams."""
    input:
        by_field="<results>/tables/fields.csv",
        fields="<results>/work/fields.csv",
        nuclei=lambda w: nuclei_stores(SCREEN.main_source),
        diagrams=lambda w: diagrams(SCREEN.main_source),
    output:
        figure=figure_files("diagrams", "Topology"),
    log:
        "<results>/logs/plot_diagrams.log",
    group:
        grouped("screen")
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("plot"),
    params:
        source=SCREEN.main_source,
        label=config["classify"].get("label"),
        simulated=plan.simulated,
        code=hash_source("plot_diagrams"),
    script:
        "../scripts/plot_diagrams.py"


rule plot_classification:
    """Draw the benchmark's scores and confusion matrices."""
    input:
        table=rules.score_classifiers.output.table,
        predictions=rules.score_classifiers.output.predictions,
    output:
        scores=figure_files("classification", "Classification"),
        confusion=figure_files("confusion", "Classification"),
    log:
        "<results>/logs/plot_classification.log",
    group:
        grouped("classification")
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("plot"),
    params:
        simulated=plan.simulated,
        code=hash_source("plot_classification"),
    script:
        "../scripts/plot_classification.py"


rule write_qc_report:
    """The report's first sections alone."""
    input:
        unpack(quality_inputs),
    output:
        page="<results>/qc.html",
    log:
        "<results>/logs/write_qc_report.log",
    group:
        grouped("quality")
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("plot"),
    params:
        plates=about_the_plates,
        studies={},
        code=hash_source("write_report"),
    script:
        "../scripts/write_report.py"
