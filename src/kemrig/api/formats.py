"""The formats of reports and plots, where --help can name them without importing more."""

FORMATS = ("md", "csv", "tex", "html", "pqm4-md", "pqm4-csv")
PLOT_FORMATS = ("svg", "pdf", "png")
