"""Homes, the rules of the world, a planner, and the back ends that draw it."""
