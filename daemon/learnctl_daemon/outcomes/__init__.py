"""Counting whether what was learned helps, and `report`."""
