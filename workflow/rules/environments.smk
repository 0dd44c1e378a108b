rule fetch:
    """Get all that needs a network: environments, public data and pretrained weights."""
    input:
        environments,
        lambda w: plate_downloads() if plan else [],


rule list_packages:
    """Note the versions in an environment, which also makes Snakemake install it."""
    output:
        versions="<results>/work/environments/analysis.json",
    log:
        "<results>/logs/environments/analysis.log",
    localrule: True
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("brief"),
    params:
        code=hash_source("list_packages"),
    script:
        "../scripts/list_packages.py"


use rule list_packages as list_torch_packages with:
    output:
        versions="<results>/work/environments/torch.json",
    log:
        "<results>/logs/environments/torch.log",
    localrule: True
    conda:
        TORCH_ENV


use rule list_packages as list_giotto_packages with:
    output:
        versions="<results>/work/environments/giotto.json",
    log:
        "<results>/logs/environments/giotto.log",
    localrule: True
    conda:
        GIOTTO_ENV
