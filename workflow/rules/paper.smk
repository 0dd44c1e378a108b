rule paper:
    """Make every table and figure of the config's paper section."""
    input:
        exhibit_files(EXHIBITS),


for exhibit_name in EXHIBITS:

    rule:
        """Make one table or figure, and only what it needs."""
        name:
            exhibit_name
        input:
            exhibit_files([exhibit_name]),


rule make_table:
    """Make one of a paper's tables, as CSV and LaTeX."""
    input:
        unpack(exhibit_inputs),
    output:
        numbers=exhibit_in_report(".csv"),
        latex="<results>/paper/plates/{exhibit}.tex",
        caption="<results>/paper/plates/{exhibit}.txt",
    log:
        "<results>/logs/paper/{exhibit}.log",
    wildcard_constraints:
        exhibit=r"table_\w+",
    group:
        grouped("paper")
    conda:
        ANALYSIS_ENV
    threads: 1
    resources:
        **needs("plot"),
    params:
        facts=lambda w: EXHIBITS[w.exhibit].facts(),
        code=hash_source("make_exhibit"),
    script:
        "../scripts/make_exhibit.py"


use rule make_table as make_figure with:
    output:
        picture=exhibit_in_report(".png"),
        pdf="<results>/paper/plates/{exhibit}.pdf",
        numbers="<results>/paper/plates/{exhibit}.csv",
        caption="<results>/paper/plates/{exhibit}.txt",
    wildcard_constraints:
        exhibit=r"figure_\w+",
