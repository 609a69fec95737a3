"""The face detectors and the landmark network: getting their files, running them, and reading their outputs."""
