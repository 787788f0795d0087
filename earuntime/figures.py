"""`--plot FILE`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

_CREATOR = "earuntime figure"


def plotter(path: Path | None) -> Callable[[Callable[[Any], object]], None]:
    """Check the file's name now, so that a slip costs no long computation. The result draws on axes and saves."""
    if path is None:
        return lambda draw: None
    from matplotlib.figure import Figure

    from theory.display.figures import FIGURE
    from theory.files import check_file, drafting

    target = check_file(path, (".pdf", ".svg", ".png"))
    if target.exists() and (content := target.read_bytes()) and _CREATOR.encode() not in content:
        raise FileExistsError(f"{target} exists and is not a figure of earuntime's; choose another name or delete it")

    def save(draw: Callable[[Any], object]) -> None:
        figure = Figure(**FIGURE)
        draw(figure.subplots())
        with drafting(target) as draft:
            figure.savefig(draft, dpi=300, metadata={"Creator": _CREATOR})

    return save
