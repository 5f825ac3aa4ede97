# pip installs the package, by way of pyproject.toml; `make install` does not.
EXTRA_DIST += pyproject.toml python/backend python/ptxlint
