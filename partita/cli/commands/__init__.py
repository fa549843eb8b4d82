"""One module for each command, which is named after it and offers it as `command`."""
