"""The papers whose statements are checked. To add one, write a module with a `PAPER`, and list it here."""

from sim.verification.catalogue import doerr_doerr_koetzing, lehre_qin

PAPERS = (doerr_doerr_koetzing.PAPER, lehre_qin.PAPER)
ENTRIES = tuple(entry for paper in PAPERS for entry in paper.entries)
