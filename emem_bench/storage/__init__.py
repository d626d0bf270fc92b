"""Files that survive a kill: atomic writes, journals, and folders that belong to one command."""
