rule topology:
    """Make the feature files."""
    input:
        lambda w: [feature_file(source, name) for source in sources() for name in COMPARED_SETS],


rule compute_diagrams:
    """Turn one chunk's nuclei into persistence diagrams."""
    input:
        nuclei=[f"<results>/work/truth/{RULE}/nuclei/{{plate}}/{{chunk}}.h5"],
    output:
        diagrams="<results>/work/diagrams/stain/{plate}/{chunk}.h5",
    log:
        "<results>/logs/diagrams/stain/{plate}/{chunk}.log",
    group:
        grouped("nuclei")
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("diagrams"),
    params:
        code=hash_source("compute_diagrams"),
    script:
        "../scripts/compute_diagrams.py"


use rule compute_diagrams as compute_brightfield_diagrams with:
    input:
        nuclei=lambda w: predictions(w.plate),
    output:
        diagrams="<results>/work/diagrams/brightfield/{plate}/all.h5",
    log:
        "<results>/logs/diagrams/brightfield/{plate}.log",
    group:
        grouped("diagrams")


rule vectorise_diagrams:
    """Turn the stored diagrams into every feature set. No image is read."""
    input:
        diagrams=lambda w: diagrams(STAIN),
        fields="<results>/work/fields.csv",
    output:
        features=[feature_file(STAIN, name) for name in OWN_FEATURE_SETS],
    log:
        "<results>/logs/vectorise_diagrams.log",
    conda:
        ANALYSIS_ENV
    threads: min(8, 1 + len(plan.fields) // 1000)  # a process takes as long to start as 200 fields
    resources:
        **needs("vectorise"),
    params:
        names=OWN_FEATURE_SETS,
        grid_radius=config["topology"]["grid_radius"],
        simulated=plan.simulated,
        code=hash_source("vectorise_diagrams"),
    script:
        "../scripts/vectorise_diagrams.py"


use rule vectorise_diagrams as vectorise_brightfield_diagrams with:
    input:
        diagrams=lambda w: diagrams(BRIGHTFIELD),
        fields="<results>/work/fields.csv",
    output:
        features=[feature_file(BRIGHTFIELD, name) for name in OWN_FEATURE_SETS],
    log:
        "<results>/logs/vectorise_brightfield_diagrams.log",


rule index_giotto_fields:
    """List the fields and the grid for giotto-tda."""
    input:
        diagrams=lambda w: diagrams(w.source),
        fields="<results>/work/fields.csv",
    output:
        fields="<results>/work/giotto/{source}.json",
    log:
        "<results>/logs/giotto/index_{source}.log",
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("list"),
    params:
        grid_radius=config["topology"]["grid_radius"],
        code=hash_source("index_giotto_fields"),
    script:
        "../scripts/index_giotto_fields.py"


rule vectorise_giotto:
    """Compute the vectors of giotto-tda, in its own environment."""
    input:
        diagrams=lambda w: diagrams(w.source),
        fields=rules.index_giotto_fields.output.fields,
    output:
        vectors="<results>/work/giotto/{source}.npz",
    log:
        "<results>/logs/giotto/vectorise_{source}.log",
    conda:
        GIOTTO_ENV
    threads: 1
    resources:
        **needs("giotto"),
    params:
        code=hash_source("vectorise_giotto"),
    script:
        "../scripts/vectorise_giotto.py"


rule write_giotto_features:
    """Write those vectors as a feature file."""
    input:
        indexed=f"<results>/work/giotto/{STAIN}.json",
        vectors=f"<results>/work/giotto/{STAIN}.npz",
        fields="<results>/work/fields.csv",
    output:
        features=feature_file(STAIN, "giotto"),
    log:
        "<results>/logs/giotto/write_stain.log",
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("list"),
    params:
        simulated=plan.simulated,
        code=hash_source("write_giotto_features"),
    script:
        "../scripts/write_giotto_features.py"


use rule write_giotto_features as write_brightfield_giotto_features with:
    input:
        indexed=f"<results>/work/giotto/{BRIGHTFIELD}.json",
        vectors=f"<results>/work/giotto/{BRIGHTFIELD}.npz",
        fields="<results>/work/fields.csv",
    output:
        features=feature_file(BRIGHTFIELD, "giotto"),
    log:
        "<results>/logs/giotto/write_brightfield.log",


rule time_features:
    """Time each feature set from the file on, side by side on a few fields of the first plate."""
    input:
        calibration=lambda w: calibrations(stained_fields())[0],
    output:
        table="<results>/tables/feature_times.csv",
    log:
        "<results>/logs/time_features.log",
    group:
        grouped("paper")
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("calibrate"),
    params:
        fields=lambda w: plan.calibration_sample(plan.plates(stained_fields())[0], truth_role(RULE)),
        rule=rule_settings(RULE),
        simulated=plan.simulated,
        code=hash_source("time_features"),
    script:
        "../scripts/time_features.py"
