"""Hearing a song: its beats, bars, phrases and sections."""
