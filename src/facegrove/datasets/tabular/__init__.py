"""From the cells of a CSV file or workbook to rows, boxes, votes and the files that they name."""
