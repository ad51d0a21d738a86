"""The command that brings a course up to the installed version."""
