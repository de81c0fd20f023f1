"""The report's parts. Each module's `section` takes the platforms, and describes one."""
