rule effects:
    """Rank the conditions by their distance from the controls."""
    input:
        "<results>/tables/hits.csv",
        "<results>/figures/effects_plates.png",


rule measure_effects:
    """Normalise each plate to its controls, and test every condition against them."""
    input:
        unpack(effect_features),
        fields="<results>/work/fields.csv",
    output:
        hits=report("<results>/tables/hits.csv", category="Effects"),
        wells="<results>/tables/effects_wells.csv",
        landscapes="<results>/tables/effects_landscapes.csv",
    log:
        "<results>/logs/measure_effects.log",
    group:
        grouped("effects")
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("effects"),
    params:
        contrast=lambda w: SCREEN.contrast,
        screen=lambda w: SCREEN.part("effects"),
        source=SCREEN.effects_source,
        false_discovery_rate=config["effects"]["false_discovery_rate"],
        seed=config["seed"],
        simulated=plan.simulated,
        code=hash_source("measure_effects"),
    script:
        "../scripts/measure_effects.py"


rule plot_effects:
    """Draw each well's distance on its plate, and the mean landscapes of the top conditions."""
    input:
        hits=rules.measure_effects.output.hits,
        wells=rules.measure_effects.output.wells,
        landscapes=rules.measure_effects.output.landscapes,
    output:
        plates=figure_files("effects_plates", "Effects"),
        landscapes=figure_files("effects_landscapes", "Effects"),
    log:
        "<results>/logs/plot_effects.log",
    group:
        grouped("effects")
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("plot"),
    params:
        simulated=plan.simulated,
        code=hash_source("plot_effects"),
    script:
        "../scripts/plot_effects.py"
