"""Compiled stepping of arrays. Start at twopass.pyx; dispatch.pyx picks the way for a call."""
