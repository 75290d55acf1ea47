"""Draws the README's chart from the tables of docs/performance.md, where its figures stand."""

import re
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

DOCS = Path(__file__).parents[1] / "docs"


class Work(NamedTuple):
    title: str
    section: str
    # What a row must hold, up to the place from which its first factor counts.
    row: str


GPU = [
    Work("Whole programs, JAX", "Programs on the H100", r"x\) \|(?=.*x\))"),
    Work("Whole programs, torch.compile", "Programs on the H100", r"x\) \|[^|]*x\) \|(?=.*x\))"),
    Work("4-D mean, torch.compile", "Filters on the H200", "torch.compile"),
    Work("Other 4-D filters, CuPy", "Filters on the H200", "`(gaussian|max|median) "),
    Work("2-D filters, CuPy", "Windows from 3 to 101", r"\| H200 "),
    Work("FFT, cuFFT", "Fourier transforms", r"`r?fft [^|]*\|[^|]*\|(?=[^|]*\|[^|]*x\))"),
    Work("Warps, CuPy", "Motion", "CuPy:"),
    Work("Labels and distances, CuPy", "Measuring and restoring", "`(label|distance)`.*CuPy:"),
    Work("Statistics, CuPy", "Measuring and restoring", "`(histogram|reduce).*CuPy:"),
    Work("Deconvolution, CuPy", "Measuring and restoring", "`deconvolve.*CuPy:"),
    Work("Cartesian SENSE operator, PyTorch", "The SENSE normal operator", r"x\) \|(?=.*x\))"),
    Work("Radial SENSE operator, PyTorch", "The non-uniform transform", "PyTorch"),
]
CPU = [
    Work("Whole programs, JAX", "Programs on the CPU", r"x\) \|"),
    Work("4-D filters, SciPy", "Filters on the CPU", r"^\| `(?!.*pyclesperanto)"),
    Work("Calls on images, OpenCV", "Ordinary calls on the CPU", r"\| \d+x\d+(x3)? "),
    Work("FFT, SciPy", "Fourier transforms", r"`r?fft .*x\) \|(?=.*x\))"),
    Work("Warps, SciPy", "Motion", "SciPy:"),
    Work("Groupwise registration, elastix", "Motion", "elastix,"),
    Work("Labels and distances, cc3d and edt", "Measuring and restoring", "(cc3d|edt):"),
    Work("Restoring, scikit-image and MRtrix", "Measuring and restoring", "(image|MRtrix):"),
    Work("Non-uniform FFT, FINUFFT", "The non-uniform transform", "FINUFFT"),
    Work("Reconstruction, BART", "The whole command", r"\| `-"),
    Work("Loading files, each format's library", "Files", r"^\| "),
    Work("Saving files, each format's library", "Files", r"x\) \|"),
]


def leads(page: str, work: Work) -> list[float]:
    """A lead stands in brackets, or before the window at which it holds."""
    found = []
    for section in re.findall(rf"^#+ {work.section}\n(.*?)(?=^#|\Z)", page, re.M | re.S):
        for line in section.splitlines():
            if line.startswith("|") and (start := re.search(work.row, line)):
                found += re.findall(r"\(([\d.]+)x\)", line[start.end() :])[:1]
                found += re.findall(r"([\d.]+)x at", line)
    if not found:
        raise LookupError(f"performance.md has no figure for {work.title}")
    return [float(one) for one in found]


def draw(panel: Any, title: str, works: list[Work], page: str) -> None:
    for place, work in enumerate(works):
        own = leads(page, work)
        panel.plot([min(own), max(own)], [place] * 2, color="0.75", zorder=1)
        panel.scatter(own, [place] * len(own), 16, ["C0" if one >= 1 else "C3" for one in own])
    panel.axvline(1, color="0.3", linewidth=1)
    panel.set(title=title, xscale="log", xlim=(0.07, 300), ylim=(len(works) - 0.5, -0.5))
    panel.set_xticks([0.1, 1, 10, 100], ["0.1x", "1x", "10x", "100x"])
    panel.set_yticks(range(len(works)), [work.title for work in works])
    panel.minorticks_off()


def main() -> None:
    page = (DOCS / "performance.md").read_text()
    figure = import_module("matplotlib.figure").Figure((11, 3.8), layout="constrained")
    on_gpu, on_cpu = figure.subplots(1, 2)
    draw(on_gpu, "NVIDIA H100 or H200", GPU, page)
    draw(on_cpu, "Two cores of an AMD EPYC", CPU, page)
    figure.supxlabel("The peer's time over ndcl's. Each dot is one case, and red ones are losses.")
    figure.savefig(DOCS / "speed.png", dpi=90)


if __name__ == "__main__":
    main()
