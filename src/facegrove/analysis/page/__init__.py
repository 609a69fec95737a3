"""The HTML report of an analysis. Its figures are inline SVG: loading matplotlib would outlast a short video."""
