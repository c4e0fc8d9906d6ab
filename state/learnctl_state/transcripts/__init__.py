"""Transcript files, and the turns stored from them."""
