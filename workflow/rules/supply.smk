if plan.simulated:

    rule simulate_plate:
        """Make one plate of stand-in images, with its plate map and some true outlines."""
        output:
            layout="<results>/simulated/plate_maps/{plate}.csv",
        log:
            "<results>/logs/simulate/{plate}.log",
        conda:
            ANALYSIS_ENV
        threads: 1
        resources:
            **needs("simulate"),
        params:
            design=config["simulate"] | {"seed": config["seed"]},
            code=hash_source("simulate_plate"),
        script:
            "../scripts/simulate_plate.py"


if plan.source.kind == "public":

    rule fetch_public:
        """Download or copy a public data set, verify it, and derive its sample sheet."""
        input:
            files=file_list(config["public"]["name"]),
        output:
            sheet="<results>/data/samples.csv",
        log:
            "<results>/logs/fetch_public.log",
        localrule: True
        conda:
            ANALYSIS_ENV
        threads: 1
        resources:
            **needs("brief"),
        params:
            public=config["public"],
            code=hash_source("fetch_public"),
        script:
            "../scripts/fetch_public.py"


rule fetch_encoder:
    """Download an encoder's pretrained weights, so that training needs no network."""
    output:
        weights="<results>/work/encoders/{encoder}.safetensors",
    log:
        "<results>/logs/fetch_encoder/{encoder}.log",
    localrule: True
    conda:
        TORCH_ENV
    threads: 1
    resources:
        **needs("brief"),
    params:
        code=hash_source("fetch_encoder"),
    script:
        "../scripts/fetch_encoder.py"
