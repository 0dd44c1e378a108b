rule tabulate_nuclei:
    """List the nuclei of each source one by one, and sum them up by field and by well."""
    input:
        unpack(lambda w: {source: nuclei_stores(source) for source in sources()}),
        quality="<results>/tables/qc.csv",
        fields="<results>/work/fields.csv",
    output:
        nuclei="<results>/tables/nuclei.csv",
        fields="<results>/tables/fields.csv",
        wells="<results>/tables/wells.csv",
    log:
        "<results>/logs/tabulate_nuclei.log",
    group:
        grouped("screen")
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("tabulate"),
    params:
        screen=lambda w: SCREEN.part("learnt"),
        simulated=plan.simulated,
        code=hash_source("tabulate_nuclei"),
    script:
        "../scripts/tabulate_nuclei.py"


rule plot_found:
    """Draw brightfield with the nuclei found in it, and their number in each well."""
    input:
        by_field=rules.tabulate_nuclei.output.fields,
        predictions=lambda w: predictions(),
    output:
        montage=figure_files("found_montage", "Brightfield"),
        nuclei=figure_files("found_nuclei", "Brightfield"),
    log:
        "<results>/logs/plot_found.log",
    group:
        grouped("screen")
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("plot"),
    params:
        listings=lambda w: plan.listings(SCREEN.fields[BRIGHTFIELD]),
        simulated=plan.simulated,
        code=hash_source("plot_found"),
    script:
        "../scripts/plot_found.py"


rule measure_trust:
    """Compare counts, areas and features from brightfield with the stain's, in wells that were not learnt."""
    input:
        by_field=rules.tabulate_nuclei.output.fields,
        fields="<results>/work/fields.csv",
        stain=[feature_file(STAIN, name) for name in COMPARED_SETS],
        brightfield=[feature_file(BRIGHTFIELD, name) for name in COMPARED_SETS],
    output:
        bias=report("<results>/tables/bias.csv", category="Brightfield"),
        agreement="<results>/tables/agreement.csv",
        figure=figure_files("trust", "Brightfield"),
    log:
        "<results>/logs/measure_trust.log",
    group:
        grouped("screen")
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("plot"),
    params:
        names=COMPARED_SETS,
        condition=condition_columns(),
        seed=config["seed"],
        simulated=plan.simulated,
        code=hash_source("measure_trust"),
    script:
        "../scripts/measure_trust.py"


rule call_classes:
    """Fit the saved classifier again, and let it call every field and well."""
    input:
        card=lambda w: classifier_card(),
        examples=lambda w: f"{model_folder()}/classifier.parquet",
        diagrams=lambda w: diagrams(BRIGHTFIELD),
        by_field=rules.tabulate_nuclei.output.fields,
    output:
        fields="<results>/tables/calls.csv",
        wells=report("<results>/tables/calls_wells.csv", category="Classification"),
    log:
        "<results>/logs/call_classes.log",
    group:
        grouped("screen")
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("cross_validate"),
    params:
        simulated=plan.simulated,
        code=hash_source("call_classes"),
    script:
        "../scripts/call_classes.py"
