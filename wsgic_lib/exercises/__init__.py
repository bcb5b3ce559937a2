"""Exercises that check themselves, and graded assignments."""

from wsgic_lib.exercises.checks import check
from wsgic_lib.exercises.verify import verify

__all__ = ["check", "verify"]
