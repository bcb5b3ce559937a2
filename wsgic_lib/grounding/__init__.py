"""Boxes, and the step from a word's map to its box."""
