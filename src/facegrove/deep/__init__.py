"""Multi-grained scanning and the cascade. This package knows nothing about faces."""
