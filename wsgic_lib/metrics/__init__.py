"""Grounding, caption and relation scores. All are percentages."""
