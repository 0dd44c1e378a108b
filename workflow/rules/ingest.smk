rule ingest:
    """List the images that will be used, and the ones that cannot be."""
    input:
        "<results>/tables/manifest.csv",


rule check_images:
    """Read every image of a chunk once, to find the bad ones and measure the rest."""
    input:
        supplied,
    output:
        checks="<results>/work/checks/{plate}/{chunk}.csv",
    log:
        "<results>/logs/check/{plate}/{chunk}.log",
    group:
        grouped("checks")
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("read"),
    params:
        fields=lambda w: plan.whole_chunk(w.plate, w.chunk),
        code=hash_source("check_images"),
    script:
        "../scripts/check_images.py"


rule list_exclusions:
    """Name every image that is left out. A rule of its own, so that the list outlives a stop."""
    input:
        checks=per_chunk("<results>/work/checks/{plate}/{chunk}.csv"),
    output:
        table="<results>/work/plate_exclusions.csv" if STUDIES else "<results>/tables/exclusions.csv",
        detail="<results>/work/exclusions.csv",
    log:
        "<results>/logs/list_exclusions.log",
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("list"),
    params:
        plan=lambda w: plan.part_for_exclusions(),
        simulated=plan.simulated,
        code=hash_source("list_exclusions"),
    script:
        "../scripts/list_exclusions.py"


rule write_manifest:
    """List the images that are used, with their layout. Stop if too many are faulty."""
    input:
        excluded=rules.list_exclusions.output.detail,
        table=rules.list_exclusions.output.table,
        fetched=["<results>/data/samples.csv"] if plan.source.kind == "public" else [],
    output:
        manifest="<results>/tables/manifest.csv",
        fields="<results>/work/fields.csv",
    log:
        "<results>/logs/write_manifest.log",
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("list"),
    params:
        plan=lambda w: plan.part_for_manifest(),
        max_excluded=config["plates"]["max_excluded"],
        simulated=plan.simulated,
        code=hash_source("write_manifest"),
    script:
        "../scripts/write_manifest.py"
