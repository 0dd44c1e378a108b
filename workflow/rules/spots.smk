from topoplate.planning.spots import shown_pictures
from topoplate.spots.image_list import DETECTION

SPOTS = STUDIES["spots"]
SPOT_PICTURES = [picture for part in SPOTS.parts.values() for picture in part["pictures"]]
INVENTS_SPOTS, LEARNS_SPOTS = SPOTS.settings["source"] == "simulation", "models" not in SPOTS.settings
SPOT_SOURCES = receipts(plan.plates()) if SPOTS.settings["source"] == "plates" else []
SPOT_SOURCES += ["<results>/simulated/spots/truth.csv"] * INVENTS_SPOTS
JOINS_MODELS = SPOTS.settings["joined"] > 1
RESULTS["spots"] = {
    "tables": ["spots_images", "spots_notes", "spots_classification", "spots_tests"]
    + ["spots_detection"] * INVENTS_SPOTS,
    "figures": ["spots_overlay", "spots_scaling"] + ["spots_conflict"] * JOINS_MODELS,
    "unshown": ["spots"],
    "excluded": expand("<results>/work/spots/excluded/{part}.csv", part=SPOTS.parts),
}
UNDECLARED_OUTPUTS |= {
    "find_spots": lambda w: [
        f"work/spots/found/{w.part}/{picture['image']}.tif" for picture in SPOTS.parts[w.part]["pictures"]
    ],
    "label_spots": lambda w: [f"masks/spots/{picture['image']}.tif" for picture in SPOT_PICTURES],
    "plot_spots": lambda w: [
        f"figures/spots_overlays/{picture['image']}.png" for picture in shown_pictures(SPOT_PICTURES)
    ],
}


if INVENTS_SPOTS:

    rule simulate_spots:
        """Make stand-in images with known spots."""
        output:
            images=expand("<results>/simulated/spots/{name}.tif", name=[own["image"] for own in SPOT_PICTURES]),
            truth="<results>/simulated/spots/truth.csv",
        log:
            "<results>/logs/spots/simulate.log",
        conda:
            ANALYSIS_ENV
        threads: 1
        resources:
            **study_needs("simulate", SPOTS),
        params:
            design=SPOTS.settings["simulate"],
            seed=config["seed"],
            code=hash_source("simulate_spots"),
        script:
            "../scripts/simulate_spots.py"


rule find_spots:
    """Detect and measure the objects of some images, and give each to a nucleus."""
    input:
        SPOT_SOURCES,
    output:
        images="<results>/work/spots/found/{part}/images.parquet",
        objects="<results>/work/spots/found/{part}/objects.parquet",
        nuclei="<results>/work/spots/found/{part}/nuclei.parquet",
        excluded="<results>/work/spots/excluded/{part}.csv",
    log:
        "<results>/logs/spots/find/{part}.log",
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **study_needs("find_spots", SPOTS),
    params:
        part=lambda w: SPOTS.parts[w.part],
        settings=settings_of(SPOTS, *DETECTION, "noise", "nucleus_diameter_px"),
        code=hash_source("find_spots"),
    script:
        "../scripts/find_spots.py"


rule label_spots:
    """Give every object its plausibility under each label, and count them."""
    input:
        images=expand(rules.find_spots.output.images, part=SPOTS.parts),
        objects=expand(rules.find_spots.output.objects, part=SPOTS.parts),
        nuclei=expand(rules.find_spots.output.nuclei, part=SPOTS.parts),
        excluded=RESULTS["spots"]["excluded"],
    output:
        objects="<results>/tables/spots.csv",
        images="<results>/tables/spots_images.csv",
        wells="<results>/tables/spots_wells.csv",
        nuclei="<results>/tables/spots_nuclei.csv",
        notes="<results>/tables/spots_notes.csv",
        card="<results>/models/spots/card.json" if LEARNS_SPOTS else [],
        examples="<results>/models/spots/examples.npz" if LEARNS_SPOTS else [],
    log:
        "<results>/logs/spots/label.log",
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **study_needs("spots", SPOTS),
    params:
        settings=SPOTS.settings,
        simulated=SPOTS.simulated,
        files=SPOTS.digest,
        code=hash_source("label_spots"),
    script:
        "../scripts/label_spots.py"


rule arrange_spots:
    """Classify and test the images by the topology of their spots."""
    input:
        objects=rules.label_spots.output.objects,
        images=rules.label_spots.output.images,
    output:
        topology="<results>/tables/spots_topology.csv",
        scores="<results>/tables/spots_classification.csv",
        predictions="<results>/tables/spots_classification_predictions.csv",
        tests="<results>/tables/spots_tests.csv",
    log:
        "<results>/logs/spots/arrange.log",
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **study_needs("spots", SPOTS),
    params:
        settings=SPOTS.settings,
        seed=config["seed"],
        simulated=SPOTS.simulated,
        code=hash_source("arrange_spots"),
    script:
        "../scripts/arrange_spots.py"


rule plot_spots:
    """Draw the objects on their images, the models' conflict, and how the threshold tunes itself."""
    input:
        objects=rules.label_spots.output.objects,
        images=rules.label_spots.output.images,
        found=rules.label_spots.input.images,
        truth="<results>/simulated/spots/truth.csv" if INVENTS_SPOTS else [],
    output:
        montage=figure_files("spots_overlay", "Spots"),
        scaling=figure_files("spots_scaling", "Spots"),
        conflict=figure_files("spots_conflict", "Spots") if JOINS_MODELS else [],
        detection="<results>/tables/spots_detection.csv" if INVENTS_SPOTS else [],
    log:
        "<results>/logs/spots/plot.log",
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **study_needs("spots", SPOTS),
    params:
        pictures=lambda w: shown_pictures(SPOT_PICTURES),
        settings=SPOTS.settings,
        simulated=SPOTS.simulated,
        code=hash_source("plot_spots"),
    script:
        "../scripts/plot_spots.py"
