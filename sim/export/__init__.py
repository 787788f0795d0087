"""Results for other programs: CSV, LaTeX, HTML and IOHprofiler. Labels stay text in each."""

from sim.export.iohprofiler import to_iohprofiler
from sim.export.latex import to_latex
from sim.export.tables import save, to_csv, to_html

__all__ = ["save", "to_csv", "to_html", "to_iohprofiler", "to_latex"]
