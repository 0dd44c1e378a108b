"""The report: one HTML file that holds its own pictures."""

import base64
import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from PIL import Image

from topoplate.figures.report_sections import plates_section, study_section
from topoplate.files import write_text
from topoplate.results import read_json
from topoplate.segmentation.encoders import WITHOUT_ENCODER

SHRINKING = 0.6  # of embedded pictures; the full ones lie beside the page


def number(value: Any, digits: int = 3) -> str:
    return "–" if pd.isna(value) else f"{value:.{digits}f}"


def with_interval(row: Mapping[str, float], name: str) -> str:
    low, high = row[f"{name}_low"], row[f"{name}_high"]
    return number(row[name]) + ("" if pd.isna(low) else f" ({number(low, 2)} to {number(high, 2)})")


def signed(row: Mapping[str, float], name: str, style: str = "+.3f") -> str:
    """A difference, with its interval."""
    value, low, high = (row[name + end] for end in ("", "_low", "_high"))
    return (
        "–" if pd.isna(value) else f"{value:{style}}" + ("" if pd.isna(low) else f" ({low:{style}} to {high:{style}})")
    )


def cell(value: Any) -> str:
    return number(value) if isinstance(value, float) or pd.isna(value) else str(value)


def embedded(path: str) -> str:
    """As WebP, since a study's micrographs would take ten times the room as PNG."""
    picture, data = Image.open(path).convert("RGB"), io.BytesIO()
    picture = picture.resize([round(side * SHRINKING) for side in picture.size], Image.Resampling.LANCZOS)
    picture.save(data, "WEBP", quality=82, method=2)
    return "data:image/webp;base64," + base64.b64encode(data.getvalue()).decode()


def write_report(path: str, files: Mapping[str, Any], plates: Mapping[str, Any], studies: Mapping[str, Any]) -> None:
    """`files` are the run's results by name. The report has a section for each that is there."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(files["templates"][0]).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {own.__name__: own for own in (number, with_interval, signed, cell, embedded)}
    page = environment.get_template("page.html.j2").render(
        **(plates_section(files, plates) if plates else {"source": None}),
        studies={name: study_section(files[name], files[f"{name}_excluded"], about) for name, about in studies.items()},
        without_encoder=WITHOUT_ENCODER,
        provenance=read_json(files["provenance"]) if files.get("provenance") else None,
    )
    write_text(page, path)
