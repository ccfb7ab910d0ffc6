"""One module for each subcommand of `codemend-lab`."""
