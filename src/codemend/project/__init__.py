"""Everything around the engine: settings, versions, files, the cache, workers, the fix loop and writing."""
