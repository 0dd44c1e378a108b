from topoplate.planning.run import STUDY_PLANNERS

for study_name in STUDY_PLANNERS:

    rule:
        """Make one study's tables and figures."""
        name:
            study_name
        input:
            lambda w, study=study_name: study_files(study),


for plate_target in [] if plan else PLATE_TARGETS:

    rule:
        """Say that this config has no plates."""
        name:
            plate_target
        input:
            no_plates,


if STUDIES:

    rule join_exclusions:
        """List what the plates and the studies have left out, in one table."""
        input:
            ["<results>/work/exclusions.csv"] if plan else [],
            lambda w: [path for own in RESULTS.values() for path in own["excluded"]],
        output:
            table="<results>/tables/exclusions.csv",
        log:
            "<results>/logs/join_exclusions.log",
        localrule: True
        conda:
            ANALYSIS_ENV
        threads: 1
        resources:
            **needs("brief"),
        params:
            simulated=THIS_RUN.simulated,
            code=hash_source("join_exclusions"),
        script:
            "../scripts/join_exclusions.py"
