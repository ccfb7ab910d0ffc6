"""Learn a library's pack from its releases: `survey` reads each one, and `build` merges the witnesses."""
