"""Figures, the HTML viewer and notebook widgets."""
