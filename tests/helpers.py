import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import cv2
import numpy as np
import pytest
import tifffile

from topoplate.config import checked
from topoplate.locations import ROOT
from topoplate.planning.experiments import experiments_in
from topoplate.planning.inventory import take_inventory
from topoplate.planning.plan import Plan
from topoplate.planning.site import Site

DATA = Path(os.environ.get("TOPOPLATE_DATA", ROOT.parent / "shared" / "data"))
needs_data = pytest.mark.skipif(
    not DATA.is_dir(), reason=f"no local copy of the public data in {DATA} (TOPOPLATE_DATA)"
)


def scene(centres=((30, 30), (90, 40), (60, 95)), radius=9, shape=(128, 128), light=1.0, seed=0, noise=6):
    """Equal round nuclei at (x, y), as a 12-bit camera would see them."""
    discs = np.zeros(shape, np.float32)
    for x, y in centres:
        cv2.circle(discs, (int(x), int(y)), radius, 1, -1)
    image = light * (60 + 900 * cv2.GaussianBlur(discs, (0, 0), 1))
    return (100 + image + np.random.default_rng(seed).normal(0, noise, shape)).clip(0, 4095).astype(np.uint16)


def save(path, image=None, **options):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    tifffile.imwrite(path, scene() if image is None else image, **options)
    return path


def touch(*paths):
    for path in map(Path, paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()


def incell(well, field=1, channel="DAPI - DAPI"):
    return f"{well[0]} - {well[1:]}(fld {field} wv {channel}).tif"


def training(**settings):
    return experiments_in(checked({"experiments": {"any": settings}}))["any"].training


def plan_of(images="plates", **config):
    config = checked(config | {"plates": {"images": str(images)} | config.get("plates", {})})
    return Plan(config, take_inventory(config), Site(0))


def snakemake(*arguments, config=None, root=ROOT, succeeds=True):
    """Run the workflow in the working directory, in this environment. Returns all that it printed."""
    command = [sys.executable, "-m", "snakemake", *arguments, f"--snakefile={root / 'Snakefile'}", "--cores=2"]
    if config is not None:
        Path("test.json").write_text(json.dumps(config))
        command.append("--configfile=test.json")
    return output_of(command, succeeds)


def output_of(command, succeeds=True, **options):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False, **options)
    assert (done.returncode == 0) == succeeds, done.stdout[-4000:]
    return done.stdout


INSPECTION = """<script>addEventListener("load", () => {
  const count = (selector, test) => [...document.querySelectorAll(selector)].filter(test).length;
  document.body.textContent = "FOUND" + encodeURIComponent(JSON.stringify({
    pictures: document.images.length,
    broken: count("img", picture => !picture.naturalWidth),
    outside: count("[src], [href]", part => !/^(data:|#)/.test(part.getAttribute("src") ?? part.getAttribute("href"))),
    dead_links: count("a", link => !document.querySelector(link.hash)),
    width: document.documentElement.scrollWidth,
    window: innerWidth,
    text: document.body.innerText,
  }));
})</script>"""


def in_browser(page):
    """What Chromium makes of a page, in a narrow window."""
    if not (browser := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("there is no Chromium or Chrome to open the page with")
    Path("page.html").write_text(Path(page).read_text() + INSPECTION)
    offline = "--disable-background-networking --disable-component-update --disable-sync --disable-quic --no-first-run"
    options = f"--headless --no-sandbox --disable-gpu --user-data-dir=browser --window-size=600,800 {offline}"
    shown = output_of([browser, *options.split(), "--dump-dom", Path("page.html").absolute().as_uri()], timeout=120)
    return json.loads(unquote(re.search(r"FOUND(%7B[^<\s]*)", shown)[1]))
