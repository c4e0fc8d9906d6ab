"""Telling that two projects are one."""
