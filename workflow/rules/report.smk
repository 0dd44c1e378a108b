rule record_provenance:
    """Record the config, the seed and the versions."""
    input:
        environments=environments,
    output:
        record="<results>/provenance.json",
    log:
        "<results>/logs/record_provenance.log",
    localrule: True
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("brief"),
    params:
        config=lambda w: dict(config),
        data=describe_data,
        version=lambda w: {"commit": commit(), "code_fingerprint": hash_library()},
        code=hash_source("record_provenance"),
    script:
        "../scripts/record_provenance.py"


rule write_report:
    """Put everything in one page that opens offline."""
    input:
        unpack(report_inputs),
    output:
        page=report("<results>/report.html", category="Summary"),
    log:
        "<results>/logs/write_report.log",
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("plot"),
    params:
        plates=lambda w: about_the_plates(w) if plan else {},
        studies=about_the_studies,
        code=hash_source("write_report"),
    script:
        "../scripts/write_report.py"
