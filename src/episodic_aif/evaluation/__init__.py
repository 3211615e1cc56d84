"""Playing suites, and turning scores into statistics and figures."""
