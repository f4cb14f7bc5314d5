"""What every other layer uses: errors, processes, the workspace and shared values."""
