"""Finds the installed methods and runs them, stage by stage. It knows no biology."""
