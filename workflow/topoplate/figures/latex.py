"""A table as LaTeX that needs no package."""

import pandas as pd

SPECIAL = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # it would be read as an argument of the line break before it
    "*": "{*}",
    "\n": " ",
}


def cell(value: object) -> str:
    if pd.isna(value):
        return "--"
    return f"{value:.3f}" if isinstance(value, float) else str(value).translate(str.maketrans(SPECIAL))


def latex_table(table: pd.DataFrame, caption: str, label: str) -> str:
    alignment = "".join("r" if pd.api.types.is_numeric_dtype(kind) else "l" for kind in table.dtypes)
    header, *rows = (" & ".join(map(cell, row)) + r" \\" for row in (table.columns, *table.itertuples(index=False)))
    tabular = [rf"\begin{{tabular}}{{{alignment}}}", r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}"]
    heading = [
        r"\centering\footnotesize\setlength{\tabcolsep}{3pt}",
        rf"\caption{{{cell(caption)}}}",
        rf"\label{{{label}}}",
    ]
    return "\n".join([r"\begin{table}", *heading, *tabular, r"\end{table}", ""])
