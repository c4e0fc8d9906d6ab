"""The hook, the command line and the installer."""

__version__ = "0.3.0"
