"""Importing the published EMem-Bench episodes, of which only the deciding choice can be scored without Unity."""
